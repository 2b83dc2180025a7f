"""`manyeyes report`: a stored round in another format."""

import asyncio
import os
from pathlib import Path

from msgspec.structs import replace

from manyeyes.channels.keys import Keys, read_keys_file
from manyeyes.core.files import write_whole
from manyeyes.core.held import GITHUB_TOKENS
from manyeyes.core.places import template_cache
from manyeyes.core.problems import bad_input, stop_on_disk_error
from manyeyes.record.console import Console
from manyeyes.record.folder import find_run
from manyeyes.report.formats import TEXT_FORMATS, WORD_FORMAT, ReportSource, pull_review
from manyeyes.report.summary import summary_lines
from manyeyes.review.stored import StoredRound, expecting_shape


def report(
    name: str | None, out: Path, console: Console, *, form: str, output: Path | None, post: bool, pr: str | None
) -> None:
    keys = Keys(os.environ, read_keys_file())
    console.redactor.held |= keys.held(GITHUB_TOKENS)
    kept = StoredRound.load(find_run(name, out), console.redactor)
    if form == WORD_FORMAT:
        return _word(kept, output, console)
    with expecting_shape(kept.folder):
        source = _report_source(kept)
        text = TEXT_FORMATS[form](source)
    if output:
        _write(kept, output, text, console)
    elif form == "summary":
        for line in summary_lines(kept.result):
            console.show(line.text, line.style)
    elif not post:
        console.print_text(text, redacted=True)
    if post:
        from manyeyes.review.commands.report_posting import post_review

        console.say(asyncio.run(post_review(pull_review(source), pr, os.environ, keys.usable(GITHUB_TOKENS))))
    return None


def _word(kept: StoredRound, output: Path | None, console: Console) -> None:
    from manyeyes.review.commands.report_word import word_copies

    for copy in word_copies(kept, output):
        _write(kept, copy.path, copy.content, console)
        if copy.holds_secret:
            console.say("Note: like its source, this copy holds the secret that was masked for the reviewers.")


def _report_source(kept: StoredRound) -> ReportSource:
    shareable_notes = tuple(map(kept.redactor.shareable, kept.result.notes))
    return ReportSource(
        result=kept.result,
        shareable_result=replace(kept.result, notes=shareable_notes),
        material=kept.material,
        top=kept.top(),
        read_answers=kept.answers,
        template_cache=template_cache(),
    )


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
