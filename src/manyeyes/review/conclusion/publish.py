"""A result and its reports, to the round's folder."""

from collections.abc import Mapping

from manyeyes.core.lookup import Json
from manyeyes.documents.material import Material
from manyeyes.record.run_log import RunLog
from manyeyes.report.markdown import render_markdown


def publish(record: RunLog, result: Json) -> Json:
    """Returns the result as it was written: redacted."""
    record.sections["state"] = result["state"]
    result = record.deliver_json("result.json", result)
    record.deliver("report.md", render_markdown(result))
    record.save()
    return result


def publish_html(record: RunLog, result: Json, material: Material | None, answers: Mapping[str, str]) -> None:
    from manyeyes.report.html import render_html

    # Its parts are redacted already, and its own hashes must stay as they are.
    record.deliver("report.html", render_html(result, material, answers).encode("utf-8", "replace"))
