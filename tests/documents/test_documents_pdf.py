"""A PDF is read by page, and a page that cannot be read is named."""

import io

import pytest
from made_documents import LOGO, SCAN, pdf, words
from pypdf import PdfWriter

from manyeyes.documents.files import read_bytes


def test_pages_keep_their_numbers_and_a_blank_one_is_no_fault():
    material = read_bytes("a.pdf", pdf(words("One"), "", LOGO + words("Three"), SCAN + words("read by OCR " * 30)))
    (piece,) = material.pieces
    assert piece.text.startswith("[page 1]\nOne\n[page 3]\nThree\n[page 4]\nread by OCR")
    assert piece.where(3) == "a.pdf, page 3"
    assert material.left_out == ()


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        (SCAN, "is a scan"),
        (SCAN + words("Page 2 of 2"), "is a scan"),
        ("0 0 m " + "1 2 3 4 5 6 c " * 50 + "f", "is a scan"),
        (words(r"\000+\000H\000O\000O\000R", "Shapes"), "is garbled"),
        (words(r"\001\002\003\004"), "is garbled"),
    ],
    ids=["scan", "stamped scan", "outlines", "no letter map", "controls"],
)
def test_a_page_without_readable_text_is_named(page, fault):
    (entry,) = read_bytes("a.pdf", pdf(words("One"), page)).left_out
    assert entry.reason.startswith(f"page 2 {fault}")
    assert entry.unread


def test_a_page_that_does_not_unpack_is_not_blank(capfd):
    (entry,) = read_bytes("a.pdf", pdf("not deflated " * 9, stream_extra="/Filter/FlateDecode")).left_out
    assert entry == ("a.pdf", "page 1 is damaged", True)
    assert capfd.readouterr().err == ""


def test_comments_and_filled_fields_are_read():
    extra = "/Annots[<</Subtype/Text/Contents(Too low)>> <</Subtype/Widget/T(Fee)/V(500)>>]"
    (piece,) = read_bytes("a.pdf", pdf(words("One"), page_extra=extra)).pieces
    assert piece.text == "[page 1]\nOne\n[comment] Too low\n[field Fee] 500\n"


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_only_a_password_to_open_keeps_it_shut(algorithm):
    def locked(password):
        writer, out = PdfWriter(clone_from=io.BytesIO(pdf(words("One")))), io.BytesIO()
        writer.encrypt(password, "owner", algorithm=algorithm)
        writer.write(out)
        return read_bytes("a.pdf", out.getvalue())

    assert locked("").pieces[0].text == "[page 1]\nOne\n"
    assert locked("word").left_out == (("a.pdf", "an encrypted PDF", True),)


def test_a_cut_off_file_is_unread():
    assert read_bytes("a.pdf", pdf(words("One"))[:300]).left_out == (("a.pdf", "a damaged PDF", True),)
