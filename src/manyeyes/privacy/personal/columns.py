"""The label of a value in a CSV, TSV or Markdown table is the heading of its column."""

import re

from manyeyes.privacy.personal.labels import label_of

_LONGEST_ROW = 4000
_DELIMITERS = ",\t;|"


def _cells(row: str, delimiter: str) -> list[str]:
    if '"' in row:
        row = re.sub(r'"[^"]*"', lambda cell: cell[0].replace(delimiter, " "), row)
    return row.split(delimiter)


class Columns:
    """Ask in text order: each row is then read once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._last: dict[str, tuple[int, list[str]]] = {}

    def kind_at(self, start: int, end: int) -> str:
        text = self._text
        above = text.rfind("\n", max(start - _LONGEST_ROW, 0), start)
        if above < 0:
            return ""
        left = text[above + 1 : start]
        for delimiter in _DELIMITERS:
            if (delimiter in left or delimiter in text[end : end + 4]) and (kinds := self._kinds(above, delimiter)):
                column = len(_cells(left + '"' * (left.count('"') % 2), delimiter)) - 1
                if column < len(kinds) and kinds[column]:
                    return kinds[column]
        is_whole_row = not left.strip('"+-( ') and not text[end : end + 2].strip('"\r').partition("\n")[0]
        return "".join(self._kinds(above, "\n")) if is_whole_row else ""

    def _kinds(self, above: int, delimiter: str) -> list[str]:
        """Climbs from the row that ends at `above` to the table's first row."""
        known, kinds = self._last.get(delimiter, (-1, []))
        end, rows = above, []
        while end > max(known, 0):
            start = self._text.rfind("\n", 0, end)
            row = self._text[start + 1 : end]
            is_row = 0 < len(row.split(maxsplit=6)) < 6 if delimiter == "\n" else delimiter in row
            if not is_row or len(row) > _LONGEST_ROW:
                kinds = []
                break
            rows.append(row)
            end = start
        for row in rows[:-4:-1] if not kinds else ():  # a title may stand above the headings
            kinds = kinds or _headings(row, delimiter)
        self._last[delimiter] = (above, kinds)
        return kinds


def _headings(row: str, delimiter: str) -> list[str]:
    if re.search(r"\d{3}|[={]|\($|\": ", row):
        return []
    kinds = [kind if is_direct else "" for kind, is_direct in map(label_of, _cells(row, delimiter))]
    return kinds if any(kinds) else []
