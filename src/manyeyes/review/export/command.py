"""`manyeyes report`: a stored round in another format."""

import asyncio
import json
import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from manyeyes.channels.keys import Keys, read_keys_file
from manyeyes.core.files import write_whole
from manyeyes.core.held import GITHUB_TOKENS
from manyeyes.core.places import template_cache
from manyeyes.core.problems import bad_input, stop_on_disk_error
from manyeyes.core.result import (
    Result,
)
from manyeyes.core.wording import printable
from manyeyes.record.console import Console
from manyeyes.record.folder import find_run
from manyeyes.report.github.review import PullReview, lines_of
from manyeyes.report.html import render_html
from manyeyes.report.markdown import render_markdown
from manyeyes.report.sarif import render_sarif
from manyeyes.report.summary import summary_lines
from manyeyes.review.export.stored import StoredRound, expecting_shape

_TEXTS: dict[str, Callable[[StoredRound], str]] = {
    "summary": lambda kept: "".join(f"{printable(line.text)}\n" for line in summary_lines(kept.result)),
    "md": lambda kept: render_markdown(kept.result),
    "html": lambda kept: render_html(kept.result, kept.material, kept.answers(), template_cache()),
    "json": lambda kept: _json(kept.result.as_json()),
    "sarif": lambda kept: _json(render_sarif(_for_others(kept), kept.material, kept.top())),
    "github": lambda kept: _json(_pull_review(kept).payload(lines_of(kept.material, kept.top()))),
}


def report(
    name: str | None, out: Path, console: Console, *, form: str, output: Path | None, post: bool, pr: str | None
) -> None:
    keys = Keys(os.environ, read_keys_file())
    console.redactor.held |= keys.held(GITHUB_TOKENS)
    kept = StoredRound.load(find_run(name, out), console.redactor)
    if form == "docx":
        return _word(kept, output, console)
    with expecting_shape(kept.folder):
        text = _TEXTS[form](kept)
    if output:
        _write(kept, output, text, console)
    elif form == "summary":
        for line in summary_lines(kept.result):
            console.show(line.text, line.style)
    elif not post:
        console.print_text(text, redacted=True)
    if post:
        from manyeyes.review.export.posting import post_review

        console.say(asyncio.run(post_review(_pull_review(kept), pr, os.environ, keys.usable(GITHUB_TOKENS))))
    return None


def _word(kept: StoredRound, output: Path | None, console: Console) -> None:
    from manyeyes.review.export.word_copies import word_copies

    for copy in word_copies(kept, output):
        _write(kept, copy.path, copy.content, console)
        if copy.holds_secret:
            console.say("Note: like its source, this copy holds the secret that was masked for the reviewers.")


def _pull_review(kept: StoredRound) -> PullReview:
    return PullReview(_for_others(kept), kept.material, kept.top())


def _for_others(kept: StoredRound) -> Result:
    """Notes may name the user's home folder."""
    return replace(kept.result, notes=tuple(map(kept.redactor.shareable, kept.result.notes)))


def _json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def _write(kept: StoredRound, path: Path, content: str | bytes, console: Console) -> None:
    root = Path(kept.material.root if kept.material else "")
    inputs = [root / name for name in kept.result.material.files] + [*kept.folder.glob("*.json")]
    with stop_on_disk_error(f"cannot write {path}", "Give --output another name."):
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise bad_input(f"{path} is a file that the report is made from", "Give --output another name.")
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            return
        write_whole(path.resolve(), content)
    console.say(f"Wrote {path}")
