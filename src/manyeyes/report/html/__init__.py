"""report.html: one file that loads nothing, and reads well without its script.

Importing this package is cheap. Jinja2 and markdown-it-py are loaded by the first call of either function.
"""

from collections.abc import Mapping
from pathlib import Path

from manyeyes.core.result import Result
from manyeyes.documents.material import Material


def render_html(
    result: Result, material: Material | None, answers: Mapping[str, str], cache_folder: Path | None
) -> str:
    """The page. `answers` is keyed by each reviewer's `answer` path. Secrets must be out of all three already.

    Compiled templates are kept in `cache_folder`. With None, they are compiled in every process.
    """
    from manyeyes.report.html.page import render_page
    from manyeyes.report.html.templating import environment

    return render_page(environment(cache_folder), result, material, answers)


def preload_html(cache_folder: Path | None) -> None:
    """Loads all that `render_html` needs, so that a caller can have it done while it waits for something else.

    It may run in a thread. Give it the same `cache_folder` as `render_html`, or the templates are loaded twice.
    """
    import manyeyes.report.html.page  # noqa: F401
    from manyeyes.report.html.templating import environment

    templates = environment(cache_folder)
    for name in templates.list_templates(extensions=["html"]):
        templates.get_template(name)
