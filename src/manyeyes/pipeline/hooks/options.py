"""Tells a program's options from its operands."""

from collections.abc import Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    options: dict[str, str]  # a switch has the value ""
    operands: list[str]

    def has(self, *names: str) -> bool:
        """Whether one of these options was given. A long one may be cut short, as git and the GNU tools allow."""
        return any(name.startswith(given) for given in self.options for name in names)

    def value(self, *names: str) -> str:
        """The value of the first of these options that has one."""
        for name in names:
            if self.options.get(name):
                return self.options[name]
        return ""


def parse_arguments(args: Sequence[str], valued: str = "", *, stop_at_operand: bool = False) -> Arguments:
    """`valued` names the options that take a value. A program that runs another reads none after its first operand."""
    takes_value = valued.split()
    options: dict[str, str] = {}
    operands: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            if name in takes_value and not equals:
                value = next(words, "")
            options[name] = value
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], start=2):
                name = f"-{letter}"
                if name in takes_value:
                    options[name] = word[end:] or next(words, "")
                    break
                options[name] = ""
        else:
            operands.append(word)
            if stop_at_operand:
                operands += words
    return Arguments(options, operands)


def after_options(args: Sequence[str], valued: str = "") -> list[str]:
    """The words from the first operand on."""
    return parse_arguments(args, valued, stop_at_operand=True).operands
