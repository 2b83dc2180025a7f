"""A PDF's text by page. A page whose content is not text is named."""

import io
import logging
import unicodedata
import warnings
from typing import Any, NamedTuple

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from manyeyes.core.patterns import lazy
from manyeyes.documents.limits import MOST_INPUT, TooLargeError, UnusableError
from manyeyes.documents.material import LeftOut, Material, Piece, Place

_NOT_A_LETTER = lazy(
    r"[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]"  # a control, private or unknown character
    r"|/(?:g|G|c|cid|uni)?\d+(?=/)|\(cid:\d+\)"  # the number of a shape in its font
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PICTURE_OPERATORS = (b"Do", b"INLINE IMAGE")
_CURVE_OPERATORS = (b"c", b"v", b"y")

_LETTERS_PER_GARBLED_ONE = 5  # with fewer than this, the page is garbled
_LETTERS_OF_A_TEXT_PAGE = 200  # a scan may carry some real text, as a page number or a signing service's line
_SHARE_OF_A_SCAN = 0.4
_SHARE_OF_A_VISIBLE_PICTURE = 0.001
_CURVES_OF_OUTLINED_TEXT = 2000
_CURVES_OF_A_DRAWING = 20  # on a page with no text at all
_LONGEST_EMPTY_STREAM = 32  # in bytes; even nothing takes a few once it is packed

# It logs the bytes that it stumbles on, which may be private.
logging.getLogger("pypdf").addHandler(logging.NullHandler())
logging.getLogger("pypdf").propagate = False


class _PageReading(NamedTuple):
    text: str = ""
    fault: str = ""  # what keeps the page from being read whole
    has_pictures: bool = False


class _Painted:
    """What a page paints, besides the text that can be read. pypdf calls these methods as it goes."""

    def __init__(self) -> None:
        self.picture_area = 0.0
        self.curves = 0
        self.unmapped_letters = 0

    def on_operator(self, operator: bytes, operands: Any, matrix: list[float], _text_matrix: Any) -> None:
        if operator in _PICTURE_OPERATORS:
            # A picture is a unit square that the matrix stretches, so the determinant is its area.
            determinant = matrix[0] * matrix[3] - matrix[1] * matrix[2]
            self.picture_area += abs(determinant)
        elif operator in _CURVE_OPERATORS:
            self.curves += 1

    def on_text(self, text: str, _matrix: Any, _text_matrix: Any, font: Any, _size: float) -> None:
        if not font or "/ToUnicode" in font:
            return
        # Such a font gives the numbers of its shapes, which come out as wrong letters.
        if str(font.get("/Encoding")).startswith("/Identity"):
            self.unmapped_letters += len(text.strip())


def read_pdf(path: str, data: bytes) -> Material:
    lines: list[str] = []
    places = []
    left_out = []
    is_illustrated = False
    for number, page in enumerate(_read_pages(data), 1):
        if page.fault:
            left_out.append(LeftOut(path, f"page {number} {page.fault}", unread=True))
        elif page.has_pictures:
            is_illustrated = True
        if page.text.strip():
            places.append(Place(len(lines), label=f"page {number}"))
            lines.append(f"[page {number}]")
            lines += page.text.strip("\n").splitlines()

    if left_out and not lines:
        reason = left_out[0].reason
        if len(left_out) > 1:
            reason += ", and no other page has text"
        raise UnusableError(reason, "Add text to it with OCR (such as ocrmypdf), or review the original document.")

    piece = Piece(path, "", "pdf")
    if lines:
        piece = Piece(path, "\n".join(lines) + "\n", "pdf", tuple(places))
    notes = []
    if is_illustrated:
        notes.append(f"{path}: its pictures are not included")
    return Material(path, (piece,), tuple(left_out), tuple(notes))


def _read_pages(data: bytes) -> list[_PageReading]:
    readings = []
    size = 0
    with warnings.catch_warnings(action="ignore"):
        for page in _open_pages(data):
            reading = _read_page(page)
            size += len(reading.text)
            if size > MOST_INPUT:
                raise TooLargeError
            readings.append(reading)
    return readings


def _open_pages(data: bytes) -> list[PageObject]:
    locked = UnusableError("an encrypted PDF", "Open it with its password, and save or print a copy without one.")
    try:
        reader = PdfReader(io.BytesIO(data))
        # Many are encrypted only to restrict printing, and open with an empty password.
        if not reader.is_encrypted or reader.decrypt(""):
            return list(reader.pages)
    except DependencyError:
        raise locked from None
    except Exception:  # on a damaged file, pypdf raises errors of every kind
        raise UnusableError("a damaged PDF", "Open it, print it to a fresh PDF, and review that.") from None
    raise locked


def _read_page(page: PageObject) -> _PageReading:
    painted = _Painted()
    try:
        text = page.extract_text(visitor_operand_before=painted.on_operator, visitor_text=painted.on_text)
        page_area = abs(float(page.mediabox.width * page.mediabox.height))
        annotations = _annotation_lines(page)
        if not text.strip() and _has_lost_content(page):
            return _PageReading(fault="is damaged")
    except DependencyError:
        return _PageReading(fault="is encrypted")
    except Exception:
        return _PageReading(fault="is damaged")

    letters = len("".join(text.split()))
    garbled_letters = painted.unmapped_letters + len("".join(_NOT_A_LETTER.findall(text)))
    if garbled_letters * _LETTERS_PER_GARBLED_ONE > letters:
        return _PageReading(fault="is garbled: its fonts do not say which letters they draw")

    picture_share = painted.picture_area / (page_area or 1)
    fault = ""
    if _is_picture(letters, picture_share, painted.curves):
        fault = "is a scan or a picture, not text"
    text = "\n".join([text, *annotations])
    return _PageReading(_tidied(text), fault, has_pictures=picture_share > _SHARE_OF_A_VISIBLE_PICTURE)


def _is_picture(letters: int, picture_share: float, curves: int) -> bool:
    if letters >= _LETTERS_OF_A_TEXT_PAGE:
        return False
    if letters:
        return picture_share > _SHARE_OF_A_SCAN or curves > _CURVES_OF_OUTLINED_TEXT
    return picture_share > 0 or curves > _CURVES_OF_A_DRAWING


def _tidied(text: str) -> str:
    """Without ligatures, NULs and halves of characters."""
    text = text.translate(_LIGATURES).replace("\0", "")
    return text.encode(errors="replace").decode()


def _has_lost_content(page: PageObject) -> bool:
    """pypdf reads a stream that is missing, or that does not unpack, as an empty one."""
    if "/Contents" not in page:
        return False
    contents: Any = page["/Contents"]
    streams = [contents]
    if isinstance(contents, list):
        streams = [part.get_object() for part in contents]
    for stream in streams:
        if not hasattr(stream, "get_data"):
            return True
        if len(stream._data) > _LONGEST_EMPTY_STREAM and not stream.get_data():
            return True
    return False


def _annotation_lines(page: PageObject) -> list[str]:
    """Comments and filled-in fields lie on top of the page, outside its text."""
    lines = []
    for reference in page.annotations or ():
        annotation = reference.get_object()
        if not isinstance(annotation, dict):
            continue
        is_field = annotation.get("/Subtype") == "/Widget"
        line = _field_line(annotation) if is_field else _comment_line(annotation)
        if line:
            lines.append(line)
    return list(dict.fromkeys(lines))


def _field_line(widget: dict[str, Any]) -> str:
    field = widget
    if "/T" not in widget and "/Parent" in widget:  # a widget without a name only shows its parent's field
        field = widget["/Parent"]
    if "/V" not in field:
        return ""
    value = field["/V"]  # pypdf follows a reference for [], but not for get()
    if not isinstance(value, str) or not value:
        return ""
    return f"[field {field.get('/T', '')}] {value}"


def _comment_line(annotation: dict[str, Any]) -> str:
    if annotation.get("/Subtype") in ("/Link", "/Popup") or "/Contents" not in annotation:
        return ""
    comment = annotation["/Contents"]
    if not comment:
        return ""
    return f"[comment] {comment}"
