"""The text of one paragraph."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from manyeyes.core.patterns import lazy
from manyeyes.documents.word.package import Relation, W, is_on, local, value

_UNSEEN = {"del", "moveFrom", "delText", "instrText", "delInstrText", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_PICTURES = {"blip", "imagedata", "chart"}
_MATH = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_SYMBOL_FONT = dict(zip("£³¹´¸±»®°·¥-abdlmpsDSW", "≤≥≠×÷±≈→°•∞−αβδλμπσΔΣΩ", strict=True))
_WINGDINGS = dict(zip("üûþý¨oà", "✓✗☑☒☐☐→", strict=True))
_LINE_ENDS = lazy("[\n\r\x85\u2028\u2029]")


class Inline:
    """Keeps what outlasts a paragraph: open fields, and the notes and things that were met."""

    def __init__(self) -> None:
        self.relations: dict[str, Relation] = {}  # of the part being read
        self.cited: dict[str, dict[str, int]] = defaultdict(dict)  # kind of note -> id -> its number
        self.boxes: list[Element] = []
        self.met: set[str] = set()
        self._fields: list[bool] = []  # for each open field, whether its instruction is still running

    def text(self, paragraph: Element) -> str:
        return _LINE_ENDS.sub(" ", self._children(paragraph)).replace("~~~~", "").replace("⟧⟦hidden: ", "")

    def end_story(self) -> None:
        """A field that was never closed must not hide the next part."""
        if any(self._fields):
            raise ValueError("a field's instruction has no end")
        self._fields.clear()

    def _children(self, element: Element) -> str:
        return "".join(map(self._element, element))

    def _element(self, element: Element) -> str:
        name = local(element)
        if name in _UNSEEN or name.endswith("Pr"):
            return ""
        if name == "fldChar":
            return self._field(element)
        if name == "r":
            return self._run(element)
        if name == "AlternateContent":  # the same thing twice, for newer and older programs
            return self._either(element)
        if name == "txbxContent":
            self.boxes.append(element)
            return ""
        if name == "hyperlink":
            return self._link(element)
        if any(self._fields):
            self._children(element)
            return ""
        return self._leaf(name, element) or _MATH.get(name, "{}").format(self._children(element))

    def _leaf(self, name: str, element: Element) -> str:
        if name == "t":
            return element.text or ""
        if name in _NOTES:
            numbers = self.cited[_NOTES[name]]
            return f"[{_NOTES[name]} {numbers.setdefault(element.get(W + 'id', ''), len(numbers) + 1)}]"
        if name == "sym":
            code = int(element.get(W + "char", "3F"), 16)
            signs = {"Symbol": _SYMBOL_FONT, "Wingdings": _WINGDINGS}.get(element.get(W + "font", ""), {})
            return signs.get(chr(code & 0xFF), "[symbol]" if signs or not 0x20 <= code < 0xD800 else chr(code))
        if name == "textpath":  # a watermark
            return element.get("string", "")
        if name in _PICTURES or name == "OLEObject":
            self.met.add("object" if name == "OLEObject" else "picture")
        return _CHARACTERS.get(name, "")

    def _run(self, run: Element) -> str:
        text = self._children(run)
        look = run.find(W + "rPr")
        if look is None or not text.strip():
            return text
        if is_on(look, "vanish"):
            self.met.add("hidden")
            return f"⟦hidden: {text}⟧"
        if is_on(look, "strike") or is_on(look, "dstrike"):
            self.met.add("struck")
            return f"~~{text}~~"
        return f"^{text}" if value(look, "vertAlign") == "superscript" and text.strip("-−").isdigit() else text

    def _field(self, mark: Element) -> str:
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(True)
        elif self._fields and kind == "separate":
            self._fields[-1] = False
        elif self._fields:
            self._fields.pop()
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            return "☒" if is_on(box, "default" if value(box, "checked") is None else "checked") else "☐"
        if (menu := mark.find(f"{W}ffData/{W}ddList")) is not None:
            entries = menu.findall(W + "listEntry")[int(value(menu, "result") or 0) :]
            return value(entries[0]) or "" if entries else ""
        return ""

    def _either(self, alternatives: Element) -> str:
        boxes = len(self.boxes)
        for alternative in alternatives:
            if (text := self._children(alternative)) or len(self.boxes) > boxes:
                return text
        return ""

    def _link(self, link: Element) -> str:
        text = self._children(link)
        key = next((key for name, key in link.items() if name.endswith("}id")), "")
        address = self.relations[key].target if key in self.relations else ""
        return text if not text or address.removeprefix("mailto:").rstrip("/") in text else f"{text} <{address}>"
