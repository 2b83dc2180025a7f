"""No ordinary way of saving a text is misread."""

import codecs
import json
import random
import zlib

import pytest
from saved_texts import SAVED

from manyeyes.documents.files import read_bytes
from manyeyes.documents.text import NotTextError, decode

UNICODE = ["x = 1\n", "Grüße, “quoted” 😀\nsecond\n", "合同\n条款\n", "Договор расторгнут\n", "no line end"]


@pytest.mark.parametrize("text", UNICODE)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_with_any_mark_and_line_end(text, encoding):
    for mark in ("", "\ufeff"):
        for end in ("\n", "\r\n", "\r", "\r\r\n"):
            assert decode((mark + text.replace("\n", end)).encode(encoding)) == text, (mark, end)


@pytest.mark.parametrize(("encoding", "text"), SAVED, ids=[f"{name}-{n}" for n, (name, _) in enumerate(SAVED)])
def test_a_legacy_encoding_is_guessed_and_said(encoding, text):
    material = read_bytes("a.txt", text.encode(encoding))
    assert material.pieces[0].text == text
    assert "the encoding was guessed" in material.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# -*- coding: koi8-r -*-\nx = 'я'\n", "koi8_r"),
        ("# coding: latin-1\nx = '€'\n", "cp1252"),
        ('<?xml version="1.0" encoding="ISO-8859-15"?><a>€</a>', "iso8859_15"),
        ('<meta charset="shift_jis">①', "cp932"),
        ("# coding: latin-1\nx = 'é'\n", "utf-8"),
    ],
)
def test_a_declared_encoding_is_no_guess(text, encoding):
    material = read_bytes("a", text.encode(encoding))
    assert (material.pieces[0].text, material.notes) == (text, ())


@pytest.mark.parametrize("name", ["utf-8", "utf-16", "hex", "unicode_escape", "nonsense"])
def test_a_false_declaration_is_passed_over(name):
    text = f"# coding: {name}\n# Don’t split on '\\n'\n"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("café\n".encode() + b"it\x92s\n", "café\nit’s\n"),
        ("合同条款\n".encode() + b"\x81\n", "合同条款\n\ufffd\n"),
        (b"A=1\n" + "B=2\r\n".encode("utf-16-le"), "A=1\nB=2\n"),
        (b"x = 1\n" * 20 + b"sep = '\0'\n", "x = 1\n" * 20 + "sep = ''\n"),
        (b"\x1b[31mred\x1b[0m\n", "\x1b[31mred\x1b[0m\n"),
        (codecs.BOM_UTF8 * 2 + b"x", "x"),
        ("one\ntwo".encode("utf-16")[:-1], "one\ntw\ufffd"),
    ],
)
def test_a_flaw_does_not_spoil_the_rest(data, text):
    assert decode(data) == text


def test_only_line_ends_end_lines():
    piece = read_bytes("a.py", "one\f\u2028\x85\x0b\r\ntwo\n".encode()).pieces[0]
    assert piece.where(piece.text.split("\n").index("two")) == "a.py:2"


def test_binary_data_is_not_text():
    noise = [random.Random(seed).randbytes(600) for seed in range(200)]
    sound = b"RIFF\0\0\0\0WAVE" + bytes(range(100, 160)) * 50
    for data in (*noise, sound, b"\0" * 64, b"\0\1\2", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", zlib.compress(noise[0])):
        with pytest.raises(NotTextError):
            decode(data)


def test_a_notebook_is_read_by_cell_without_outputs():
    cells = [
        {"cell_type": "markdown", "source": "# Sales"},
        {"cell_type": "code", "source": [], "outputs": []},
        {"cell_type": "code", "source": ["a = 1\r\n", "print(a)"], "outputs": [{"text": "PRINTED"}]},
    ]
    material = read_bytes("n.ipynb", json.dumps({"cells": cells, "nbformat": 4}).encode())
    (piece,) = material.pieces
    assert piece.text == "[cell 1, markdown]\n# Sales\n[cell 3, code]\na = 1\nprint(a)\n"
    assert piece.where(4) == "n.ipynb, cell 3"
    assert material.notes == ("n.ipynb: the output of 1 cell is not included",)


@pytest.mark.parametrize("data", [b"<<<<<<< HEAD", b"[]", b'{"cells": [1]}', b'{"cells": [{"source": 1}]}'])
def test_a_damaged_notebook_is_unread(data):
    assert read_bytes("n.ipynb", data).left_out == (("n.ipynb", "a damaged notebook", True),)


def test_a_short_western_line_with_several_accents_is_not_taken_for_another_script():
    text = "a\nLe café est très chaud à côté\n"
    assert decode(text.encode("latin-1")) == text
