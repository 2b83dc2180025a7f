"""A result and its reports, to the round's folder and back."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from manyeyes.core.lookup import parse_json
from manyeyes.core.places import template_cache
from manyeyes.core.result import Result
from manyeyes.documents.material import Material
from manyeyes.privacy.redact import Redactor, redact_json
from manyeyes.record.run_log import RunLog
from manyeyes.report.markdown import render_markdown


def publish(record: RunLog, result: Result) -> Result:
    """Returns the result as it was written: redacted."""
    record.sections["state"] = result.state
    written = Result.from_json(record.deliver_json("result.json", msgspec.to_builtins(result)))
    record.deliver("report.md", render_markdown(written))
    record.save()
    return written


def publish_html(record: RunLog, result: Result, material: Material | None, answers: Mapping[str, str]) -> None:
    from manyeyes.report.html import render_html

    page = render_html(result, material, answers, template_cache())
    # Its parts are redacted already, and its own hashes must stay as they are.
    record.deliver("report.html", page.encode("utf-8", "replace"))


def redacted(result: Result, redactor: Redactor) -> Result:
    """For a result that has no folder to be published in. A secret must be out before a writer cuts or escapes it."""
    return Result.from_json(redact_json(msgspec.to_builtins(result), redactor.deliverable))


def published_result(folder: Path) -> Result | None:
    """None if the folder has none, or a damaged one."""
    path = folder / "result.json"
    if not path.is_file():
        return None
    try:
        return Result.from_json(parse_json(path.read_text("utf-8")))
    except msgspec.ValidationError:
        return None
