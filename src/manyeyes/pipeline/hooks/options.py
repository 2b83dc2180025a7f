"""Tells a program's options from its operands."""

from collections.abc import Sequence


def split(args: Sequence[str], valued: str = "", *, leading: bool = False) -> tuple[dict[str, str], list[str]]:
    """`valued` names the options that take a value. With `leading`, the first operand ends the options."""
    takes_value = valued.split()
    options: dict[str, str] = {}
    operands: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            operands += words
        elif word.startswith("--"):
            name, sign, value = word.partition("=")
            options[name] = next(words, "") if name in takes_value and not sign else value
        elif word.startswith("-") and word != "-":
            for after, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes_value:
                    options[f"-{letter}"] = word[after:] or next(words, "")
                    break
                options[f"-{letter}"] = ""
        else:
            operands += [word, *words] if leading else [word]
    return options, operands


def has(options: dict[str, str], *names: str) -> bool:
    """A long option may be cut short, as git and the GNU tools allow."""
    return any(name.startswith(given) for given in options for name in names)
