"""One file's content as material, by what its bytes and its name say that it is."""

import re
from pathlib import PurePath

from manyeyes.documents.limits import UnusableError
from manyeyes.documents.material import Material, Piece
from manyeyes.documents.text import NotTextError, decode_telling, is_binary

HEAD = 8192
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a file with a password
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_WORD_SUFFIXES = (".docx", ".docm", ".dotx", ".dotm")
_AS_WORD = "Save it as .docx or PDF, and review that."
_PROSE = {
    ".doc": "an old Word file",
    ".odt": "an OpenDocument text",
    ".rtf": "an RTF file",
    ".pages": "a Pages file",
    ".wpd": "a WordPerfect file",
}
_OTHERS = (
    (".xlsx .xlsm .xlsb .xls .ods .numbers", "a spreadsheet", "Export each sheet as CSV, and review those."),
    (".pptx .ppt .odp", "a presentation", "Export it as PDF, and review that."),
    (".png .jpg .jpeg .gif .webp .heic .tif .tiff .bmp", "an image", "Export its text with OCR, and review that."),
    (".zip .tar .gz .tgz .bz2 .xz .7z .rar", "an archive", "Unpack it, and review the folder."),
    (".msg", "an Outlook message", "Save it as text or PDF, and review that."),
    (".epub", "an e-book", "Export it as text or PDF, and review that."),
)


def check_head(path: str, head: bytes) -> None:
    """Refuses a file by its beginning, so that a film in a folder is neither read nor counted against the limit."""
    suffix = PurePath(path).suffix.lower()
    if _is_pdf(suffix, head) or _may_be_word(suffix, head) or not is_binary(head):
        return
    raise _refusal(path, head)


def read_content(path: str, data: bytes, *, scanning: bool = False) -> Material:
    suffix = PurePath(path).suffix.lower()
    if _is_pdf(suffix, data):
        from manyeyes.documents.pdf import read_pdf

        return read_pdf(path, data)
    if _may_be_word(suffix, data):
        from manyeyes.documents.word import read_word

        if material := read_word(path, data):
            return material
        raise _refusal(path, data)
    if data.startswith(b"{\\rtf") and not scanning:
        raise UnusableError(_PROSE[".rtf"], _AS_WORD)
    try:
        text, guessed = decode_telling(data)
    except NotTextError:
        raise _refusal(path, data) from None
    if suffix in (".pdf", *_WORD_SUFFIXES) and not scanning:  # a failed download, or a pointer of Git LFS
        raise _refusal(path, data)
    if suffix == ".ipynb" or (path == "stdin" and '"nbformat"' in text[-200:] and text.startswith("{")):
        from manyeyes.documents.notebook import read_notebook

        return read_notebook(path, text)
    notes = (f"{path}: the encoding was guessed to be {guessed}",) if guessed else ()
    return Material(path, (Piece(path, text),), notes=notes)


def _is_pdf(suffix: str, head: bytes) -> bool:
    return bool(_PDF.match(head)) or (suffix == ".pdf" and b"%PDF-" in head[:1024])


def _may_be_word(suffix: str, head: bytes) -> bool:
    return head.startswith(_ZIP) and suffix in ("", ".doc", *_WORD_SUFFIXES)


def _refusal(path: str, head: bytes) -> UnusableError:
    name = PurePath(path)
    suffix = name.suffix.lower()
    if name.name.startswith(("~$", "._")):  # what Word and macOS leave beside a document
        return UnusableError("binary", "Name the document itself.", unread=False)
    if suffix in _WORD_SUFFIXES and head.startswith(_OLD_OFFICE):
        return UnusableError("a Word file with a password, or in the old format", "Save it as .docx with no password.")
    if suffix in (".pdf", *_WORD_SUFFIXES):
        return UnusableError(f"damaged, or not a {suffix} file", "Download or save it again.")
    if suffix in _PROSE:
        return UnusableError(_PROSE[suffix], _AS_WORD)
    for suffixes, kind, fix in _OTHERS:
        if suffix in suffixes.split():
            return UnusableError(f"binary ({kind})", fix, unread=False)
    return UnusableError("binary", "Export it as text, .docx or PDF, and review that.", unread=False)
