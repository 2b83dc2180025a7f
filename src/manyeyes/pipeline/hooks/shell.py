"""Splits shell text into commands. It runs nothing, and reads on past a syntax error, since earlier lines still run."""

import codecs
import re
from typing import NamedTuple

OUTPUT = "\0"  # stands in a word for the output of a substitution

_BLANKS_AND_COMMENT = re.compile(r"(?:[ \t\r]|\\\r?\n)*(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"(?:\d*|&)(<<<|<<-|<<|>>|>\||>&|<&|<>|>|<)(?!\()")
_SEPARATOR = re.compile(r"\|\||&&|\|&|[;&|\n)]")
_FUNCTION_PARENTHESES = re.compile(r"\(\s*\)")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"`\\$]+""")
_PLAIN_IN_DOUBLE_QUOTES = re.compile(r'[^"`\\$]+')
_SINGLE_QUOTED = re.compile(r"'([^']*)'?")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*)'?", re.DOTALL)
_ANSI_ESCAPE = re.compile(r"""\\([abfnrtv\\'"]|x[0-9a-fA-F]{2}|[0-3][0-7]{2})""")
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`?", re.DOTALL)
_ESCAPABLE_IN_DOUBLE_QUOTES = '$`"\\'
_PIPES = ("|", "|&")


class Command:
    """One simple command, with its quotes removed. It is no dataclass, since that module is slow to import."""

    def __init__(self, piped: bool = False) -> None:
        self.piped = piped  # it reads the output of the one before
        self.words: list[str] = []
        self.writes: list[str] = []  # the targets of its redirections
        self.stdin = ""  # a here-document or here-string
        self.inner: list[list[Command]] = []  # subshells and substitutions

    def is_empty(self) -> bool:
        return not (self.words or self.inner or self.writes)


class _HereDocument(NamedTuple):
    """One that has been announced. Its body starts on the next line."""

    command: Command
    delimiter: str
    expands: bool


def parse(text: str) -> list[Command]:
    return _ShellParser(text).read_commands()


class _ShellParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._here_documents: list[_HereDocument] = []

    def read_commands(self, *, nested: bool = False, arithmetic: bool = False) -> list[Command]:
        """Reads to the end of the text or, if `nested`, to the closing parenthesis."""
        commands = [Command()]
        while True:
            self._take(_BLANKS_AND_COMMENT)
            if self._position >= len(self._text):
                return commands
            command = commands[-1]
            if redirection := self._take(_REDIRECTION):
                operator = redirection[1]
                is_bit_shift = arithmetic and operator == "<<"
                if not is_bit_shift:
                    self._read_redirection(command, operator)
            elif separator := self._take(_SEPARATOR):
                operator = separator[0]
                if operator == ")" and nested:
                    return commands
                if operator == "\n":
                    self._read_here_documents()
                if not command.is_empty():  # an empty one stays, since a pipe may go on in the next line
                    commands.append(Command(piped=operator in _PIPES))
            elif self._take(_FUNCTION_PARENTHESES):
                command.words = ["function", *command.words[-1:]]
                commands.append(Command())
            elif self._text[self._position] == "(":
                self._read_nested(command, "(", arithmetic)
            else:
                command.words.append(self._read_word(command))

    def read_double_quoted(self, command: Command, closer: str = '"') -> str:
        parts = []
        while self._position < len(self._text):
            if self._text[self._position] == closer:
                self._position += 1
                break
            if plain := self._take(_PLAIN_IN_DOUBLE_QUOTES):
                parts.append(plain[0])
            else:
                parts.append(self._read_special(command, in_quotes=True))
        return "".join(parts)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves past the pattern, if it stands next."""
        match = pattern.match(self._text, self._position)
        if match:
            self._position = match.end()
        return match

    def _read_nested(self, command: Command, opener: str, arithmetic: bool = False) -> str:
        self._position += len(opener)
        if self._text.startswith("(", self._position):
            arithmetic = True
        command.inner.append(self.read_commands(nested=True, arithmetic=arithmetic))
        return OUTPUT

    def _read_word(self, command: Command) -> str:
        parts = []
        while self._position < len(self._text):
            character = self._text[self._position]
            if plain := self._take(_PLAIN):
                parts.append(plain[0])
            elif quoted := self._take(_SINGLE_QUOTED):
                parts.append(quoted[1])
            elif quoted := self._take(_ANSI_QUOTED):
                parts.append(_ANSI_ESCAPE.sub(_decode_escape, quoted[1]))
            elif self._text.startswith(("<(", ">("), self._position):
                parts.append(self._read_nested(command, f"{character}("))
            elif character == '"':
                self._position += 1
                parts.append(self.read_double_quoted(command))
            elif character in "$`\\":
                parts.append(self._read_special(command, in_quotes=False))
            else:
                break
        return "".join(parts)

    def _read_special(self, command: Command, *, in_quotes: bool) -> str:
        """Reads a substitution or an escape, or else one character as it stands."""
        if self._text.startswith("$(", self._position):
            return self._read_nested(command, "$(")
        if backticks := self._take(_BACKTICKS):
            unescaped = re.sub(r"\\([`\\$])", r"\1", backticks[1])
            command.inner.append(parse(unescaped))
            return OUTPUT

        character = self._text[self._position]
        self._position += 1
        if character != "\\":
            return character
        escaped = self._text[self._position : self._position + 1]
        if escaped == "\n":  # the line goes on
            self._position += 1
            return ""
        if in_quotes and escaped not in _ESCAPABLE_IN_DOUBLE_QUOTES:
            return character
        self._position += 1
        return escaped

    def _read_redirection(self, command: Command, operator: str) -> None:
        self._take(_BLANKS_AND_COMMENT)
        start = self._position
        target = self._read_word(command)
        if operator in ("<<", "<<-"):
            is_unquoted = self._text[start : self._position] == target
            self._here_documents.append(_HereDocument(command, target, expands=is_unquoted))
        elif operator == "<<<" or (operator == "<" and OUTPUT in target):
            command.stdin = target
        elif ">" in operator:
            command.writes.append(target)

    def _read_here_documents(self) -> None:
        for document in self._here_documents:
            body = self._read_up_to(document.delimiter)
            if document.expands:
                body = _ShellParser(body).read_double_quoted(document.command, closer="")
            document.command.stdin = body
        self._here_documents.clear()

    def _read_up_to(self, delimiter: str) -> str:
        """The text before the line that ends a here-document, or all the rest if there is none."""
        start = self._position
        last_line = re.compile(rf"^\t*{re.escape(delimiter)}(?:\r?$|(?=\)))", re.MULTILINE)
        match = last_line.search(self._text, start)
        if not match:
            self._position = len(self._text)
            return self._text[start:]
        self._position = match.end()
        return self._text[start : match.start()]


def _decode_escape(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0], "unicode_escape")
