"""The page: its policy, its opening and the order of its sections."""

import hashlib
import time
from binascii import b2a_base64
from collections.abc import Iterable, Mapping
from pathlib import Path

from manyeyes import __version__
from manyeyes.core.result import (
    Result,
)
from manyeyes.documents.material import Material
from manyeyes.report.html import remarks
from manyeyes.report.html.findings import finding_list
from manyeyes.report.html.markup import text
from manyeyes.report.html.material import marks_in, material_view
from manyeyes.report.html.paths import private_folders, without
from manyeyes.report.html.reviewers import full_answers, grid, timeline
from manyeyes.report.wording import headline


def render_html(result: Result, material: Material | None, answers: Mapping[str, str]) -> str:
    """`answers` is keyed by each reviewer's `answer` path. Secrets must be out of all three already."""
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("report.css", "report.js"))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
    folders = private_folders(result, material.root if material else "")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f"""<meta http-equiv="Content-Security-Policy" content="{policy}base-uri 'none'; form-action 'none'">\n"""
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{without(folders, _subject(result))}</title>\n<style>{style}</style></head>\n"
        f"<body>{without(folders, _body(result, material, answers))}\n<script>{script}</script></body></html>\n"
    )


def _hash(source: str) -> str:
    return f"'sha256-{b2a_base64(hashlib.sha256(source.encode()).digest(), newline=False).decode()}'"


def _subject(result: Result) -> str:
    name, asked = result.material.name, result.kind == "ask"
    if not name:
        return "Question" if asked else "Review"
    return text(f"Question about {name}" if asked else f"Review of {name}")


def _sections(result: Result, material: Material | None, answers: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Title and content by anchor, without the empty ones."""
    marks, asked = marks_in(material, result.findings), result.kind == "ask"
    marked = {mark.number for in_piece in marks.values() for mark in in_piece}
    problems = {"problems": ("Problems", remarks.problems(result))}
    sections: dict[str, tuple[str, Iterable[str]]] = {
        **(problems if result.verdict == "inconclusive" else {}),
        "findings": ("Findings", finding_list(result, marked)),
        "prose": ("Answers" if asked else "In free prose", remarks.texts(result.prose)),
        "material": ("Material", material_view(material, marks) if material else ()),
        "unasked": ("Unasked", remarks.unasked(result)),
        "gone": ("No longer reported", remarks.gone(result)),
        "grid": ("Who found what", grid(result)),
        "timeline": ("Time and cost", timeline(result)),
        "links": ("Cited links", remarks.links(result)),
        **problems,
        "notes": ("Notes", remarks.notes(result)),
        "answers": ("Full answers", full_answers(result, answers)),
    }
    return {name: (title, content) for name, (title, parts) in sections.items() if (content := "".join(parts))}


def _body(result: Result, material: Material | None, answers: Mapping[str, str]) -> str:
    sections = _sections(result, material, answers)
    contents = "".join(f'<a href="#{name}">{title}</a> ' for name, (title, _) in sections.items())
    blocks = {
        name: f'<section id="{name}" aria-label="{title}"><h2>{title}</h2>{content}</section>\n'
        for name, (title, content) in sections.items()
    }
    if result.findings and "material" in blocks:
        blocks["findings"] = f'<div class="pair">{blocks["findings"]}{blocks.pop("material")}</div>'
    counted, colon, found = text(headline(result)).partition(": ")
    began = min((reviewer.started_at for reviewer in result.reviewers if reviewer.started_at), default=None)
    date = time.strftime(" · %Y-%m-%d %H:%M UTC", time.gmtime(began)) if began else ""
    return (
        f'<header class="{text(result.verdict)}"><p class="subject"><bdi>{_subject(result)}</bdi>{date}</p>'
        f"<h1>{counted}{colon}<span>{found}</span></h1>{remarks.coverage(result)}"
        f'<nav aria-label="Sections">{contents}</nav></header>\n<main>{"".join(blocks.values())}</main>'
        f"<footer>Made by manyeyes {__version__}. The reviewers are AI models: they can be wrong, and can miss things."
        "</footer>"
    )
