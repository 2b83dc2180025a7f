"""Automatic clause numbers, which a Word file does not store but leaves to be counted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from manyeyes.core.patterns import lazy
from manyeyes.documents.word.numerals import numeral
from manyeyes.documents.word.package import Package, W, is_on, value

_SLOT = lazy(r"%([1-9])")


class Number(NamedTuple):
    shown: str = ""  # "(a)"
    clause: str = ""  # "4.2(a)"


class Numbering:
    def __init__(self, package: Package) -> None:
        numbering = package.first("numbering")
        self._styles = {style.get(W + "styleId"): style for style in package.first("styles").findall(W + "style")}
        self._lists = {each.get(W + "numId"): each for each in numbering.findall(W + "num")}
        self._schemes = {each.get(W + "abstractNumId"): each for each in numbering.findall(W + "abstractNum")}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)  # lists of one scheme count together
        self._begun: set[tuple[str, int]] = set()

    def next(self, paragraph: Element) -> Number:
        holders = list(self._with_styles(paragraph))
        list_id = _inherited(holders, "numId")
        if not list_id or (scheme := self._scheme(list_id)) is None:
            return Number()
        levels, restarts = self._levels(list_id, scheme)
        styles = {holder.get(W + "styleId") for holder in holders[1:]}
        by_style = next((depth for depth, level in levels.items() if value(level, "pStyle") in styles), 0)
        depth = int(_inherited(holders, "ilvl") or by_style)
        if depth not in levels:
            return Number()
        counts = self._counts[scheme]
        if depth in restarts and (list_id, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((list_id, depth))
        for other, level in levels.items():
            start = restarts.get(other, int(value(level, "start") or 0))
            if other < depth:
                counts.setdefault(other, start)
            elif other == depth:
                counts[other] = counts.get(other, start - 1) + 1
            elif depth < int(value(level, "lvlRestart") or other):
                counts.pop(other, None)
        if value(levels[depth], "numFmt") == "bullet":
            return Number("-")
        return Number(_shown(depth, levels, counts), _clause(depth, levels, counts))

    def _with_styles(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        name, seen = value(paragraph, "pPr", "pStyle"), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def _scheme(self, list_id: str) -> Element | None:
        scheme = self._schemes.get(value(self._lists.get(list_id), "abstractNumId"))
        if link := value(scheme, "numStyleLink"):
            linked = self._lists.get(value(self._styles.get(link), "pPr", "numPr", "numId"))
            return self._schemes.get(value(linked, "abstractNumId"))
        return scheme

    def _levels(self, list_id: str, scheme: Element) -> tuple[dict[int, Element], dict[int, int]]:
        levels = {_depth(level): level for level in scheme.findall(W + "lvl")}
        restarts = {}
        for override in self._lists[list_id].findall(W + "lvlOverride"):
            if (level := override.find(W + "lvl")) is not None:
                levels[_depth(override)] = level
            if start := value(override, "startOverride"):
                restarts[_depth(override)] = int(start)
        return levels, restarts


def _depth(element: Element) -> int:
    return int(element.get(W + "ilvl", 0))


def _inherited(holders: list[Element], name: str) -> str | None:
    return next((found for holder in holders if (found := value(holder, "pPr", "numPr", name))), None)


def _shown(depth: int, levels: dict[int, Element], counts: dict[int, int]) -> str:
    def fill(slot: re.Match[str]) -> str:
        other = int(slot[1]) - 1
        form = value(levels.get(other), "numFmt") or "decimal"
        as_digits = is_on(levels[depth], "isLgl") and form != "decimalZero"
        return numeral(counts.get(other, 1), "decimal" if as_digits else form)

    return _SLOT.sub(fill, value(levels[depth], "lvlText") or "").strip()


def _clause(depth: int, levels: dict[int, Element], counts: dict[int, int]) -> str:
    """A number as it is cited: with those of its parents that it does not show itself."""
    slots = [int(slot) - 1 for slot in _SLOT.findall(value(levels[depth], "lvlText") or "")]
    if not slots or value(levels[depth], "numFmt") in ("bullet", "none"):
        return ""
    own = re.sub(r"(?i)^(?:clause|section|article|§)\s*", "", _shown(depth, levels, counts)).rstrip(".:、")
    above = min(*slots, depth) - 1
    parent = _clause(above, levels, counts) if above in levels else ""
    return f"{parent}({own.strip('()')})" if parent else own
