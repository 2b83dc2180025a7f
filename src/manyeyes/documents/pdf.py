"""A PDF's text by page. A page whose content is not text is named."""

import io
import logging
import unicodedata
import warnings
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from manyeyes.core.patterns import lazy
from manyeyes.documents.limits import MOST_INPUT, TooLargeError, UnusableError
from manyeyes.documents.material import LeftOut, Material, Piece, Place

_STAMP = 200  # characters; a scan may carry this much real text, as a page number or a signing service's line
_GARBLED = lazy(r"[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]|/(?:g|G|c|cid|uni)?\d+(?=/)|\(cid:\d+\)")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_SAVE_AGAIN = "Open it, print it to a fresh PDF, and review that."

# It logs the bytes that it stumbles on, which may be private.
logging.getLogger("pypdf").addHandler(logging.NullHandler())
logging.getLogger("pypdf").propagate = False


class _Marks:
    """What a page paints, besides the text that can be read."""

    def __init__(self) -> None:
        self.picture_area = 0.0
        self.curves = 0
        self.unmapped = 0

    def on_operator(self, operator: bytes, operands: Any, matrix: list[float], _text_matrix: Any) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):
            self.picture_area += abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])
        self.curves += operator in (b"c", b"v", b"y")

    def on_text(self, text: str, _matrix: Any, _text_matrix: Any, font: Any, _size: float) -> None:
        # Such a font gives the numbers of its shapes, which come out as wrong letters.
        if font and "/ToUnicode" not in font and str(font.get("/Encoding")).startswith("/Identity"):
            self.unmapped += len(text.strip())


def read_pdf(path: str, data: bytes) -> Material:
    lines: list[str] = []
    places, left_out = [], []
    illustrated = False
    size = 0
    with warnings.catch_warnings(action="ignore"):
        for number, page in enumerate(_pages(data), 1):
            text, fault, has_pictures = _read_page(page)
            if (size := size + len(text)) > MOST_INPUT:
                raise TooLargeError
            if fault:
                left_out.append(LeftOut(path, f"page {number} {fault}", unread=True))
            illustrated |= has_pictures and not fault
            if text.strip():
                places.append(Place(len(lines), label=f"page {number}"))
                lines += [f"[page {number}]", *text.strip("\n").splitlines()]
    if left_out and not lines:
        reason = left_out[0].reason + (", and no other page has text" if len(left_out) > 1 else "")
        raise UnusableError(reason, "Add text to it with OCR (such as ocrmypdf), or review the original document.")
    piece = Piece(path, "\n".join(lines) + "\n", "pdf", tuple(places)) if lines else Piece(path, "", "pdf")
    notes = (f"{path}: its pictures are not included",) if illustrated else ()
    return Material(path, (piece,), tuple(left_out), notes)


def _pages(data: bytes) -> list[PageObject]:
    locked = UnusableError("an encrypted PDF", "Open it with its password, and save or print a copy without one.")
    try:
        reader = PdfReader(io.BytesIO(data))
        # Many are encrypted only to restrict printing, and open with an empty password.
        if not reader.is_encrypted or reader.decrypt(""):
            return list(reader.pages)
    except DependencyError:
        raise locked from None
    except Exception:  # on a damaged file, pypdf raises errors of every kind
        raise UnusableError("a damaged PDF", _SAVE_AGAIN) from None
    raise locked


def _read_page(page: PageObject) -> tuple[str, str, bool]:
    """Its text, what keeps it from being read whole, and whether it has pictures."""
    marks = _Marks()
    try:
        text = page.extract_text(visitor_operand_before=marks.on_operator, visitor_text=marks.on_text)
        covered = marks.picture_area / (abs(float(page.mediabox.width * page.mediabox.height)) or 1)
        remarks = _remarks(page)
        if not text.strip() and _has_lost_content(page):
            return "", "is damaged", False
    except DependencyError:
        return "", "is encrypted", False
    except Exception:
        return "", "is damaged", False
    letters = len("".join(text.split()))
    if (marks.unmapped + sum(map(len, _GARBLED.findall(text)))) * 5 > letters:
        return "", "is garbled: its fonts do not say which letters they draw", False
    is_picture = (covered > 0.4 or marks.curves > 2000) if letters else (covered > 0 or marks.curves > 20)
    fault = "is a scan or a picture, not text" if is_picture and letters < _STAMP else ""
    whole = "\n".join([text, *remarks]).translate(_LIGATURES).replace("\0", "")
    return whole.encode(errors="replace").decode(), fault, covered > 0.001


def _has_lost_content(page: PageObject) -> bool:
    """pypdf reads a stream that is missing, or that does not unpack, as an empty one."""
    if "/Contents" not in page:
        return False
    contents: Any = page["/Contents"]
    streams = [part.get_object() for part in contents] if isinstance(contents, list) else [contents]
    return any(
        not hasattr(stream, "get_data") or (len(stream._data) > 32 and not stream.get_data()) for stream in streams
    )


def _remarks(page: PageObject) -> list[str]:
    """Comments and filled-in fields lie on top of the page, outside its text."""
    remarks = []
    for reference in page.annotations or ():
        if not isinstance(note := reference.get_object(), dict):
            continue
        if note.get("/Subtype") == "/Widget":
            field = note if "/T" in note or "/Parent" not in note else note["/Parent"]
            if "/V" in field and isinstance(value := field["/V"], str) and value:
                remarks.append(f"[field {field.get('/T', '')}] {value}")
        elif note.get("/Subtype") not in ("/Link", "/Popup") and "/Contents" in note and note["/Contents"]:
            remarks.append(f"[comment] {note['/Contents']}")
    return list(dict.fromkeys(remarks))
