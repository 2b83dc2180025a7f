"""Splits shell text into commands. It runs nothing, and reads on past a syntax error, since earlier lines still run."""

import codecs
import re

_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*(?:#[^\n]*)?")
_REDIRECT = re.compile(r"(?:\d*|&)(<<<|<<-|<<|>>|>\||>&|<&|<>|>|<)(?!\()")
_SEPARATOR = re.compile(r"\|\||&&|\|&|[;&|\n)]")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"`\\$]+""")
_PLAIN_QUOTED = re.compile(r'[^"`\\$]+')
_SINGLE = re.compile(r"'([^']*)'?")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*)'?", re.S)
_ESCAPE = re.compile(r"""\\([abfnrtv\\'"]|x[0-9a-fA-F]{2}|[0-3][0-7]{2})""")
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`?", re.S)
_FUNCTION = re.compile(r"\(\s*\)")
OUTPUT = "\0"  # stands in a word for the output of a substitution


class Command:
    def __init__(self, piped: bool = False) -> None:
        self.piped = piped  # it reads the output of the one before
        self.words: list[str] = []
        self.writes: list[str] = []
        self.stdin = ""  # a here-document or here-string
        self.inner: list[list[Command]] = []  # subshells and substitutions


def parse(text: str) -> list[Command]:
    return _ShellParser(text).commands()


class _ShellParser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._awaited: list[tuple[Command, str, bool]] = []  # here-documents: whose, the end line, whether expanded

    def commands(self, *, nested: bool = False, arithmetic: bool = False) -> list[Command]:
        found = [Command()]
        while self._take(_BLANKS) and self._at < len(self._text):
            command = found[-1]
            if redirect := self._take(_REDIRECT):
                if not (arithmetic and redirect[1] == "<<"):
                    self._redirect(command, redirect[1])
            elif separator := self._take(_SEPARATOR):
                if separator[0] == ")" and nested:
                    break
                if separator[0] == "\n":
                    self._here_documents()
                if command.words or command.inner or command.writes:  # or a pipe goes on in the next line
                    found.append(Command(piped=separator[0] in ("|", "|&")))
            elif self._take(_FUNCTION):
                command.words = ["function", *command.words[-1:]]
                found.append(Command())
            elif self._text[self._at] == "(":
                self._nest(command, 1, arithmetic)
            else:
                command.words.append(self._word(command))
        return found

    def quoted(self, command: Command, end: str = '"') -> str:
        parts = []
        while self._at < len(self._text):
            if self._text[self._at] == end:
                self._at += 1
                break
            plain = self._take(_PLAIN_QUOTED)
            parts.append(plain[0] if plain else self._special(command, escapable='$`"\\'))
        return "".join(parts)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _nest(self, command: Command, opener: int, arithmetic: bool = False) -> str:
        self._at += opener
        arithmetic = arithmetic or self._text.startswith("(", self._at)
        command.inner.append(self.commands(nested=True, arithmetic=arithmetic))
        return OUTPUT

    def _word(self, command: Command) -> str:
        parts = []
        while self._at < len(self._text):
            if plain := self._take(_PLAIN):
                parts.append(plain[0])
            elif single := self._take(_SINGLE):
                parts.append(single[1])
            elif ansi := self._take(_ANSI):
                parts.append(_ESCAPE.sub(lambda found: codecs.decode(found[0], "unicode_escape"), ansi[1]))
            elif self._text.startswith(("<(", ">("), self._at):
                parts.append(self._nest(command, 2))
            elif self._text[self._at] == '"':
                self._at += 1
                parts.append(self.quoted(command))
            elif self._text[self._at] in "$`\\":
                parts.append(self._special(command))
            else:
                break
        return "".join(parts)

    def _special(self, command: Command, escapable: str = "") -> str:
        if self._text.startswith("$(", self._at):
            return self._nest(command, 2)
        if ticks := self._take(_BACKTICKS):
            command.inner.append(parse(re.sub(r"\\([`\\$])", r"\1", ticks[1])))
            return OUTPUT
        sign, following = self._text[self._at], self._text[self._at + 1 : self._at + 2]
        if sign == "\\" and (following == "\n" or not escapable or following in escapable):
            self._at += 2
            return following.strip("\n")
        self._at += 1
        return sign

    def _redirect(self, command: Command, sign: str) -> None:
        self._take(_BLANKS)
        start, target = self._at, self._word(command)
        if sign in ("<<", "<<-"):
            self._awaited.append((command, target, self._text[start : self._at] == target))
        elif sign == "<<<" or (sign == "<" and OUTPUT in target):
            command.stdin = target
        elif ">" in sign:
            command.writes.append(target)

    def _here_documents(self) -> None:
        for command, last_line, expanded in self._awaited:
            end = re.compile(rf"^\t*{re.escape(last_line)}(?:\r?$|(?=\)))", re.M).search(self._text, self._at)
            stop, after = end.span() if end else (len(self._text),) * 2
            body, self._at = self._text[self._at : stop], after
            command.stdin = _ShellParser(body).quoted(command, end="") if expanded else body
        self._awaited.clear()
