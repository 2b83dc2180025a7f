"""A model's Markdown in report.html."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyeyes.report.html.markup import LONGEST_LINE, inline_markdown, markdown

SIGNS = ["*", "**", "_", "`", "```", "\n", " ", "# ", "a", "<i>", "<", "&lt;", "[a](b)", "![a](b)", "<http://a>", "\\"]


def test_code_spans_and_bold_are_rendered():
    assert inline_markdown("**Call `f(<a>)`** now") == "<b>Call <code>f(&lt;a&gt;)</code></b> now"


@pytest.mark.parametrize(
    "text",
    [
        "__init__ and _private_",
        "x**2 + y**2",
        "f(*args, **kwargs)",
        "*so* it is",
        "[a](https://example.org) ![b](c.png)",
        r"C:\*\_a",
        "a stray `\nand another `",
        "**a** " * LONGEST_LINE,
    ],
    ids=lambda text: text[:20],
)
def test_all_else_is_shown_as_typed(text):
    assert inline_markdown(text) == text


def test_blocks():
    text = "# Title\n1. Do\r  # a comment\n    ```py\n    if a:\n        b()\n    ```\n\n```\n<never closed>"
    assert markdown(text) == (
        '<div class="writing"><p dir="auto"><b>Title</b></p><p dir="auto">1. Do\n  # a comment</p>'
        "<pre>if a:\n    b()</pre><pre>&lt;never closed&gt;</pre></div>"
    )


@given(st.lists(st.sampled_from(SIGNS), max_size=30).map("".join))
def test_only_our_own_tags_come_out(text):
    ours = r'</?(div|p|b|code|pre)( class="writing"| dir="auto")?>'
    assert not re.search('[<>"]', re.sub(ours, "", markdown(text)))
