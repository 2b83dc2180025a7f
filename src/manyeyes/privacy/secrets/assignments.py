"""The ways in which code, settings files and sentences give a value to a label. The text is in lower case."""

import re

_QUOTE = r"""\\{0,3}["'`]"""  # perhaps escaped, and more than once
_BLANKS = r"[ \t]{0,40}+"
_NAME_SUFFIX = r"(?:[_-]?(?:\d\d?|prod|production|live|staging|dev|old|new|value|db|admin|openai|github))?"

_LABEL_CLOSING = rf"(?:{_QUOTE}\]?|\*\*)?"  # the end of a string, a subscript or bold type
_SIGN = (
    r"(?:: ?&?[a-z\[\]<>|?' ]{2,24} | string )="  # after a type
    r"|:=|=>|\?="
    r"|[:=：＝](?![:=])(?:\*\*(?= ))?"  # but not :: or ==
    r"|[是為为は][:：]?"  # "is" in Chinese and Japanese
)
_ASSIGNMENT = f"{_LABEL_CLOSING}{_BLANKS}(?:{_SIGN})"
_VALUE_FIELD = rf"{_QUOTE}?\s{{1,40}}(?:[+-] +)?value[:=]"  # the label is one field, and `value` is the next
_JSON_VALUE_FIELD = rf"{_QUOTE},\s{{0,40}}{_QUOTE}value{_QUOTE}:"
_XML_ELEMENT = rf"{_QUOTE}?>(?:<!\[cdata\[)?"

_NEXT_ARGUMENT = f"{_QUOTE}[,)]?,"
_CALL = rf"\((?={_QUOTE})"
_NEXT_CELL = rf"{_QUOTE}? \| "
_FOR_SOMETHING = r"(?: (?:for|of|on)(?: [\w.-]{1,30}){1,3}?)?"
_SENTENCE = f"{_QUOTE}?{_FOR_SOMETHING} (?:is|was|to)(?: now| set to)?:? "
_LOOSE = rf"(?P<loose>{_NEXT_ARGUMENT}|{_CALL}|{_NEXT_CELL}|{_SENTENCE}|[ \t])"

_NEXT_LINE = r"(?:[|>]-?|\()?\r?\n[+-]?[ \t]{1,40}+(?P<below>)"  # perhaps after YAML's | or >, or an open bracket
_SEPARATOR = f"(?:{_ASSIGNMENT}|{_VALUE_FIELD}|{_JSON_VALUE_FIELD}|{_XML_ELEMENT}|{_LOOSE}){_BLANKS}(?:{_NEXT_LINE})?"

_OPENING_QUOTE = rf'(?:[bru@]?(?:"{{3}}|{_QUOTE})|[«“‘「])'
_CLOSING_QUOTE = f"(?:{_QUOTE}|[»”’」])"
_QUOTED_CHAR = r"[!#-&(-\[\]-_a-~]"  # visible ASCII but for quotes and the backslash
_BARE_CHAR = r"[!#$%&*-+\--:=?-Z^_a-z|~]"  # and but for brackets, the comma and the semicolon
_QUOTED_VALUE = f"{_OPENING_QUOTE}(?P<quoted>{_QUOTED_CHAR}{{8,4096}}+){_CLOSING_QUOTE}"
_BARE_VALUE = rf"(?P<bare>{_BARE_CHAR}{{8,4096}}+)(?![(\[{{])"  # not a call or a subscript


def assignment_pattern(label: str) -> re.Pattern[str]:
    """Matches the label alone, and looks ahead to its value, which is in the group `quoted` or `bare`.

    The group `loose` is set if no sign of assignment joins the two, and `below` if the value is on the next line.
    """
    return re.compile(f"{label}{_NAME_SUFFIX}(?={_SEPARATOR}(?:{_QUOTED_VALUE}|{_BARE_VALUE}))", re.ASCII)
