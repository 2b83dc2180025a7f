"""Foreign text becomes HTML here and nowhere else. It never yields a link, an image or an attribute."""

from collections.abc import Iterable, Iterator

from manyeyes.core.patterns import lazy
from manyeyes.core.wording import printable

_INLINE = lazy(r"(?<!`)`([^`\n]{1,400})`(?!`)|(?<![\w*])\*\*(?=\S)([^*\n]{1,400})\*\*(?![\w*])")
_FENCE = lazy(r"\s{0,8}(`{3,}|~{3,})[^`]*")
_HEADING = lazy(r"#{1,6} ")


def text(raw: str) -> str:
    """Safe between tags and in a double-quoted attribute."""
    return printable(raw).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def inline(raw: str) -> str:
    """With Markdown's code spans and bold."""
    return _INLINE.sub(lambda found: f"<code>{found[1]}</code>" if found[1] else f"<b>{found[2]}</b>", text(raw))


def writing(raw: str) -> str:
    """With paragraphs, headings and fenced code as well."""
    return f'<div class="writing">{"".join(_blocks(iter(raw.strip().splitlines())))}</div>'


def badge(label: str, kind: str = "plain") -> str:
    return f'<span class="badge {text(kind)}">{text(label)}</span>'


def bullets(items: Iterable[str]) -> str:
    content = "".join(f"<li>{item}</li>" for item in items)
    return content and f"<ul>{content}</ul>"


def table(label: str, kind: str, head: Iterable[str], rows: Iterable[str]) -> str:
    """It scrolls sideways by itself on a narrow screen."""
    cells = "".join(f'<th scope="col">{cell}</th>' for cell in head)
    return (
        f'<div class="panel scroll" role="group" aria-label="{label}" tabindex="0"><table class="{kind}">'
        f"<thead><tr>{cells}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _blocks(lines: Iterator[str]) -> Iterator[str]:
    paragraph: list[str] = []
    for line in lines:
        fence, heading = _FENCE.fullmatch(line), _HEADING.match(line)
        if line.strip() and not fence and not heading:
            paragraph.append(line)
            continue
        yield _paragraph(paragraph)
        paragraph = []
        if fence:
            yield "<pre>" + text("\n".join(_until(fence[1], lines))) + "</pre>"
        elif heading:
            yield f'<p dir="auto"><b>{inline(line[heading.end() :])}</b></p>'
    yield _paragraph(paragraph)


def _paragraph(lines: list[str]) -> str:
    return '<p dir="auto">' + inline("\n".join(lines)) + "</p>" if lines else ""


def _until(fence: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if fence in line and not line.strip().strip(fence[0]):
            return
        yield line
