"""SARIF 2.1.0, within what GitHub's code scanning takes: every result has a relative file and a line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import msgspec

from manyeyes import __version__
from manyeyes.core.lookup import Json
from manyeyes.core.result import (
    Finding,
    Result,
)
from manyeyes.core.wording import printable, shorten
from manyeyes.documents.material import Material
from manyeyes.report.plain import anchor_text, caveats, digest, explanation, from_top, place, remarks
from manyeyes.report.wording import gaps, headline

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}


def render_sarif(result: Result, material: Material | None, top: str = "") -> Json:
    """`top` is the root of the repository, which the URIs start from."""
    root = material.root if material else ""
    first = next(iter(result.material.files), "stdin")
    rules: list[Json] = []
    results: list[Json] = []

    def add(key: str, title: str, level: str, text: str, path: str | None, region: Json, **properties: object) -> None:
        rule = f"manyeyes/{key.replace(':', '-')}"  # GitHub titles an alert by its rule, so each has its own
        name = _message(shorten(title, 250))
        rules.append({"id": rule, "shortDescription": name, "fullDescription": name, "help": _message(text)})
        file = {"uri": quote(from_top(path or first, root, top), errors="replace"), "uriBaseId": "%SRCROOT%"}
        results.append(
            {"ruleId": rule, "ruleIndex": len(results), "level": level, "message": _message(text)}
            | {"locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}]}
            | {"partialFingerprints": {"primaryLocationLineHash": key}, "properties": properties}
        )

    for finding, key in zip(result.findings, _fingerprints(result.findings, material, top), strict=True):
        level = "note" if finding.is_refuted else _LEVELS[finding.severity]
        facts = {name: getattr(finding, name) for name in ("id", "severity", "vendors", "quote_status")}
        add(key, finding.title, level, _text(finding), finding.path, _region(finding, material), **facts)
    for number, (title, text) in enumerate(remarks(result)):  # with no result, a prose answer would look clean
        level = "warning" if number < len(result.prose) else "note"
        add(f"{digest(title)}:{number}", title, level, f"{title}:\n\n{text}", None, {"startLine": 1})
    run = {
        "tool": {"driver": {"name": "manyeyes", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": result.verdict != "inconclusive",
                "toolExecutionNotifications": list(_notifications(result)),
            }
        ],
        "results": results,
        "properties": {"verdict": result.verdict, "reviews": msgspec.to_builtins(result.reviews)},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _notifications(result: Result) -> Iterator[Json]:
    yield {"level": "error" if result.verdict == "inconclusive" else "note", "message": _message(headline(result))}
    yield from ({"level": "warning", "message": _message(text)} for text in (*gaps(result, 30), *caveats(result)))


def _fingerprints(findings: Sequence[Finding], material: Material | None, top: str) -> list[str]:
    """From the file and the line's text, so that neither a move nor other words make another alert."""
    keys, seen = {}, Counter[str]()
    for index, finding in sorted(enumerate(findings), key=lambda pair: (pair[1].line or 0, pair[1].title)):
        path = finding.path and from_top(finding.path, material.root if material else "", top)
        key = digest(path, anchor_text(finding, material) or finding.title.casefold())
        seen[key] += 1
        keys[index] = f"{key}:{seen[key]}"
    return [keys[index] for index in range(len(findings))]


def _region(finding: Finding, material: Material | None) -> Json:
    if not finding.line:
        return {"startLine": 1}
    if not finding.removed:
        return {"startLine": finding.line, "endLine": max(finding.end_line or 0, finding.line)}
    if not material or not (span := finding.span):
        return {"startLine": 1}
    piece = material.pieces[span.piece]
    at = piece.text.count("\n", 0, span.start)
    nearest = map(piece.place_at, sorted(range(piece.text.count("\n")), key=lambda index: abs(index - at)))
    return {"startLine": next((each.line for each in nearest if each.line and not each.removed), 1)}


def _text(finding: Finding) -> str:
    paragraphs = [f"{finding.title} ({finding.severity})"]
    if not finding.line or finding.removed or finding.place:
        paragraphs.append(f"Place: {place(finding) or 'none given'}")
        paragraphs += [f"Quote: {finding.quote}"] if finding.quote else []
    return "\n\n".join([*paragraphs, *explanation(finding)])


def _message(text: str) -> Json:
    """In SARIF, braces are placeholders and brackets are links."""
    return {"text": re.sub(r"[][\\]", r"\\\g<0>", re.sub(r"[{}]", r"\g<0>\g<0>", printable(text)))}
