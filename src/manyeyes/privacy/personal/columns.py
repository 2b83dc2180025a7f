"""The label of a value in a CSV, TSV or Markdown table is the heading of its column."""

from manyeyes.core.patterns import lazy
from manyeyes.privacy.personal.labels import label_at_end

_DELIMITERS = ",\t;|"
_ONE_COLUMN = "\n"  # stands for the delimiter of a table that needs none
_LONGEST_ROW = 4000
_MOST_WORDS_IN_ONE_COLUMN = 5
_DELIMITER_REACH = 4  # how far after a value in the first column its delimiter may stand
_HEADING_ROWS = 3  # a title may stand above the headings
_QUOTED_CELL = lazy(r'"[^"]*"')
_DATA_OR_CODE = lazy(r"\d{3}|[={]|\($|\": ")


class Columns:
    """Ask in text order: each row is then read once."""

    def __init__(self, text: str) -> None:
        self._text = text
        # For each delimiter: how far the text has been read, and the kind of each column of the table there.
        self._read_up_to: dict[str, int] = {}
        self._kinds: dict[str, list[str]] = {}

    def kind_at(self, start: int, end: int) -> str:
        """The kind that the heading above text[start:end] announces, or an empty string."""
        text = self._text
        above_end = text.rfind("\n", max(start - _LONGEST_ROW, 0), start)
        if above_end < 0:
            return ""
        left = text[above_end + 1 : start]
        right = text[end : end + _DELIMITER_REACH]
        for delimiter in _DELIMITERS:
            if delimiter not in left and delimiter not in right:
                continue
            kinds = self._column_kinds(above_end, delimiter)
            if not kinds:
                continue
            column = _column_after(left, delimiter)
            if column < len(kinds) and kinds[column]:
                return kinds[column]
        if not _is_alone_in_row(left, right):
            return ""
        kinds = self._column_kinds(above_end, _ONE_COLUMN)
        return kinds[0] if kinds else ""

    def _column_kinds(self, above_end: int, delimiter: str) -> list[str]:
        """Climbs from the row that ends at `above_end` to the table's first row, or to what was read before."""
        read_up_to = self._read_up_to.get(delimiter, 0)
        kinds = self._kinds.get(delimiter, [])
        rows = []
        row_end = above_end
        while row_end > read_up_to:
            line_break = self._text.rfind("\n", 0, row_end)
            row = self._text[line_break + 1 : row_end]
            if not _is_row(row, delimiter):
                kinds = []  # this is another table than the last
                break
            rows.append(row)
            row_end = line_break
        if rows and not kinds:
            rows.reverse()
            kinds = _heading_kinds(rows[:_HEADING_ROWS], delimiter)
        self._read_up_to[delimiter] = above_end
        self._kinds[delimiter] = kinds
        return kinds


def _is_row(line: str, delimiter: str) -> bool:
    if len(line) > _LONGEST_ROW:
        return False
    if delimiter != _ONE_COLUMN:
        return delimiter in line
    words = line.split(maxsplit=_MOST_WORDS_IN_ONE_COLUMN)
    return 0 < len(words) <= _MOST_WORDS_IN_ONE_COLUMN


def _is_alone_in_row(left: str, right: str) -> bool:
    if left.strip('"+-( '):
        return False
    rest_of_row, _, _ = right[:2].strip('"\r').partition("\n")
    return not rest_of_row


def _column_after(left: str, delimiter: str) -> int:
    """The column, counted from 0, of a value that has this much of its row before it."""
    is_inside_quotes = left.count('"') % 2 == 1
    if is_inside_quotes:
        left += '"'
    return len(_cells(left, delimiter)) - 1


def _cells(row: str, delimiter: str) -> list[str]:
    if '"' in row:
        row = _QUOTED_CELL.sub(lambda cell: cell[0].replace(delimiter, " "), row)
    return row.split(delimiter)


def _heading_kinds(top_rows: list[str], delimiter: str) -> list[str]:
    """The kind of each column, by the first of these rows that holds a label."""
    for row in top_rows:
        if _DATA_OR_CODE.search(row):
            continue
        kinds = [_kind_of_heading(cell) for cell in _cells(row, delimiter)]
        if any(kinds):
            return kinds
    return []


def _kind_of_heading(cell: str) -> str:
    label = label_at_end(cell)
    if label and label.is_direct:
        return label.kind
    return ""
