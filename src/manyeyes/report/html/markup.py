"""A model's Markdown as HTML: paragraphs, headings, fenced code, code spans and bold. All else is shown as typed.

The parser starts from the `zero` preset, which knows no link, image or raw HTML. The tags come from this file alone,
and `Markup` escapes whatever is put between them.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence, heading
from markdown_it.token import Token
from markupsafe import Markup, escape

from manyeyes.core.wording import printable

LONGEST_LINE = 10_000  # a longer one is shown as typed, since the parser's time grows with the square of its length

_WRITING = Markup('<div class="writing">{}</div>')
_PARAGRAPH = Markup('<p dir="auto">{}</p>')
_HEADING = Markup('<p dir="auto"><b>{}</b></p>')
_CODE_BLOCK = Markup("<pre>{}</pre>")

_WORD_CHARACTER = re.compile(r"[\w*]")


def markdown(text: str) -> Markup:
    lines = text.strip().splitlines()  # first, or `printable` would spell out a lone carriage return
    source = printable("\n".join(lines))

    blocks = []
    for token in _BLOCK_PARSER.parse(source):
        if token.type == "paragraph":
            words = inline_markdown(token.content)
            blocks.append(_PARAGRAPH.format(words))
        elif token.type == "inline":  # the text of a heading
            words = inline_markdown(token.content)
            blocks.append(_HEADING.format(words))
        elif token.type == "fence":
            code = token.content.removesuffix("\n")
            blocks.append(_CODE_BLOCK.format(code))
    return _WRITING.format(Markup().join(blocks))


def inline_markdown(text: str) -> Markup:
    """Code spans and bold. Neither runs over the end of a line, so a stray backtick cannot join two."""
    lines = printable(text).split("\n")
    return Markup("\n".join(_line_as_html(line) for line in lines))


def _line_as_html(line: str) -> str:
    has_markup = "`" in line or "**" in line
    if not has_markup or len(line) > LONGEST_LINE:
        return escape(line)
    return _parsed_line(line)


@lru_cache(maxsize=4096)  # a claim stands on the page several times: in its card, its source and the full answer
def _parsed_line(line: str) -> str:
    tokens = _INLINE_PARSER.parseInline(line)[0].children or []
    bold = _bold_tokens(tokens)
    html = []
    for index, token in enumerate(tokens):
        if token.type == "code_inline":
            html.append(f"<code>{escape(token.content)}</code>")
        elif index in bold:
            html.append("<b>" if token.type == "strong_open" else "</b>")
        else:
            html.append(escape(token.content or token.markup))
    return "".join(html)


def _bold_tokens(tokens: Sequence[Token]) -> set[int]:
    """The indexes of the `**` pairs around whole words. In `__init__` or `x**2 + y**2`, the signs are the code's."""
    bold: set[int] = set()
    unclosed = []
    for index, token in enumerate(tokens):
        if token.type == "strong_open":
            unclosed.append(index)
        elif token.type == "strong_close":
            opening = unclosed.pop()
            before = _plain_text_at(tokens, opening - 1)[-1:]
            after = _plain_text_at(tokens, index + 1)[:1]
            if token.markup == "**" and not _WORD_CHARACTER.search(before + after):
                bold.update((opening, index))
    return bold


def _plain_text_at(tokens: Sequence[Token], index: int) -> str:
    if 0 <= index < len(tokens) and tokens[index].type == "text":
        return tokens[index].content
    return ""


def _unindented_heading(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An indented `#` is more likely to start a comment in code."""
    return state.sCount[line] == 0 and heading(state, line, end, silent)


def _paragraph_as_typed(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Lists are shown as typed, so a paragraph keeps its indentation, and a fence ends it at any depth."""
    line = first + 1
    while line < end and not _ends_paragraph(state, line, end):
        line += 1
    token = state.push("paragraph", "p", 0)
    token.content = state.getLines(first, line, indent=0, keepLastLF=False)
    state.line = line
    return True


def _ends_paragraph(state: StateBlock, line: int, end: int) -> bool:
    if state.isEmpty(line):
        return True
    silent = True  # the rules only say whether they match, and make no token
    return fence(state, line, end, silent) or _unindented_heading(state, line, end, silent)


def _block_parser() -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["fence", "heading"]).disable(["inline", "text_join"])
    parser.block.ruler.at("heading", _unindented_heading)
    parser.block.ruler.at("paragraph", _paragraph_as_typed)
    return parser


_BLOCK_PARSER = _block_parser()
_INLINE_PARSER = MarkdownIt("zero").enable(["backticks", "emphasis"])
