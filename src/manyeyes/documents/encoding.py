"""Which encoding a file was saved in."""

import codecs
import re

from manyeyes.core.patterns import lazy

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# Left to choose from all that it knows, the detector picks museum pieces for a short text.
_USUAL = (
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *("mac-roman", "iso8859-2", "koi8-r", "koi8-u", "euc-jis-2004", "gb18030", "big5hkscs"),
)
_DECLARED = re.compile(rb"""(?:coding[:=]|charset[ =])[ \t]*["']?([-\w.]+)""")
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
_ASCII = bytes(range(32, 127)).replace(b"\\", b"\\n")
_SAMPLE = 8192
_PLAIN = lazy(r"[\t\n\r -~]")
_ESCAPED = lazy("[\udc80-\udcff]")
_WESTERN = lazy("[\xa0-\xff\u2010-\u20ac]")
_ACCENT = lazy("(?<=[A-Za-z])[àâäçéêëïîôöüñ](?![\x80-\uffff])")
_WESTERN_WORD = lazy(r"\b(?:à|[A-Za-z]+(?:[àâäçéèêëîïôöùûüñß][a-z]*){1,3})\b")
_WESTERN_SIGNS = lazy(
    r"(?<=[A-Za-z])’(?=[a-z])|(?<![^\s\d(])[£€©§°±–—•](?![^\s\d.,)CF])|(?<!\w)“(?=\w)|(?<=[\w.,!?])”(?!\w)"
)


def by_mark(data: bytes) -> str | None:
    return next((name for bom, name in _BOMS if data.startswith(bom)), None)


def wide(data: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark: the reading that is printable and has the most ASCII, such as line ends."""
    scores = {}
    for name in _WIDE:
        try:
            text = codecs.getincrementaldecoder(name)().decode(data[:_SAMPLE], final=len(data) < _SAMPLE)
        except UnicodeDecodeError:
            continue
        plain = len(_PLAIN.findall(text))
        is_prose = plain * 2 > len(text) or any(gap in text for gap in "\n\r ")
        # Two ASCII bytes read as one printable character too, but they leave no zeros beside the line ends.
        if is_prose and _unprintable(text) * 100 <= len(text) and data[:_SAMPLE].count(b"\n") <= 3 * plain:
            scores[name] = plain
    return max(scores, key=scores.__getitem__, default=None)


def declared(data: bytes) -> str | None:
    """By a coding comment, an XML declaration or a charset, if the content bears it out."""
    if not (found := _DECLARED.search(data[:1024])):
        return None
    try:
        name = codecs.lookup(found[1].decode()).name
        name = _SUPERSETS.get(name, name)
        data.decode(name).encode()  # some codecs can spell half a character
        return name if _ASCII.decode(name) == _ASCII.decode() else None
    except (LookupError, ValueError):
        return None


def is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "surrogateescape")
    bad = len(text) - len(_ESCAPED.sub("", text))
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    # East Asian encodings form valid UTF-8 by chance, but seldom of Western letters.
    return good > 2 * bad or (good >= bad and len(_WESTERN.findall(text)) == good)


def guess(data: bytes) -> str:
    # The lines of plain ASCII, such as the code around a comment, would drown the evidence.
    lines = b"\n".join(line for line in data.splitlines() if not line.isascii())
    first = len(lines) - len(lines.lstrip(bytes(range(128))))
    sample = lines[max(0, first - 200) :][: 4 * _SAMPLE]
    # A few signs and an accent or two give the detector nothing to go on, and this one is by far the commonest.
    if _ACCENT.sub("", _WESTERN_SIGNS.sub("", sample.decode("cp1252", "replace")), count=2).isascii():
        return "cp1252"
    if _WESTERN_WORD.sub("", sample.decode("cp1252", "replace")).isascii() and len(sample) < 200:
        return "cp1252"
    import chardet

    found = chardet.detect(sample, include_encodings=_USUAL, compat_names=False)["encoding"]
    return codecs.lookup(found or "cp1252").name


def _unprintable(text: str) -> int:
    return sum(not (character.isprintable() or character.isspace()) for character in text)
