"""Every program that a command line would start, however deeply it is nested."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from manyeyes.pipeline.hooks.options import split
from manyeyes.pipeline.hooks.shell import OUTPUT, Command, parse
from manyeyes.pipeline.hooks.wrappers import ASSIGNMENT, INTERPRETERS, code_source, program_name, unwrapped

_DOWNLOADERS = ("curl", "wget", "fetch", "http", "https", "xh")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-?=][^{}]*)?\})")
_BRACES = re.compile(r"(?<!\$)\{([^{}\s]*,[^{}\s]*)\}")
_UNKNOWN_FOLDER = "/unknown/unknown/unknown/unknown"


class Invocation(NamedTuple):
    name: str
    args: list[str]
    writes: list[str]  # by redirection
    folder: str
    code: str = ""  # in another language than the shell's
    runs_download: bool = False
    forks_itself: bool = False

    def path(self, word: str) -> str:
        return posixpath.normpath(re.sub("^/+", "/", posixpath.join(self.folder, _posix(word))))


def home_folder() -> str:
    return _posix(os.path.expanduser("~")).rstrip("/") or "/"  # noqa: PTH111


def invocations_in(text: str, folder: str) -> Iterator[Invocation]:
    return _Shell({"HOME": home_folder(), "PWD": _posix(folder)}).run(parse(text))


class _Shell:
    """Follows `cd` and the variables that the text itself sets."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._variables = dict(variables)
        self._functions: list[str] = []

    def run(self, commands: list[Command], downloaded: bool = False) -> Iterator[Invocation]:
        before: list[Invocation] = []
        printed = ""
        for command in commands:
            if not command.piped:
                before, printed = [], ""
            found = list(self._one(command, before, printed, downloaded or _downloads(before)))
            yield from found
            before += found
            echoed = found[-1].args if found[-1].name in ("echo", "printf") else []
            printed = command.stdin or " ".join(split(echoed, leading=True)[1]).replace("\\n", "\n") or printed

    def _one(self, command: Command, before: list[Invocation], printed: str, downloaded: bool) -> Iterator[Invocation]:
        inner = [call for commands in command.inner for call in _Shell(self._variables).run(commands, downloaded)]
        words = [each for word in command.words for each in self._expanded(word)]
        first, *args = unwrapped(words) or [""]
        name, stdin = program_name(first), command.stdin or printed
        if "xargs" in words[: len(words) - len(args) - 1]:
            args, stdin, downloaded = [*args, *stdin.split()], "", False
        source = code_source(name, args)
        code = stdin if source.stdin else source.text
        substituted = any(text.lstrip().startswith(OUTPUT) for text in (first, code, source.file))
        call = Invocation(
            name,
            args,
            [each for word in command.writes for each in self._expanded(word)],
            self._variables["PWD"],
            code if name in INTERPRETERS else "",
            runs_download=(source.stdin and downloaded and not command.stdin) or (substituted and _downloads(inner)),
            forks_itself=name in self._functions and not args and any(each.name == name for each in before),
        )
        yield from inner
        if code and name not in INTERPRETERS:
            yield from _Shell(self._variables).run(parse(code), downloaded)
        yield call
        self._follow(call, words)

    def _follow(self, call: Invocation, words: list[str]) -> None:
        if call.name in ("cd", "pushd", "popd"):
            target = next(iter(split(call.args)[1]), self._variables["HOME"] if call.name == "cd" else "-")
            known = target != "-" and not re.search(f"[${OUTPUT}]", target)
            self._variables["PWD"] = call.path(target) if known else _UNKNOWN_FOLDER
        elif call.name == "function":
            self._functions += call.args
        elif call.name in ("", "export", "local", "declare", "readonly"):
            for found in filter(None, map(ASSIGNMENT.match, words)):
                self._variables[found[1]] = self._with_home(found[2])

    def _expanded(self, word: str) -> list[str]:
        value = _VARIABLE.sub(lambda found: self._variables.get(found[1] or found[2], found[0]), self._with_home(word))
        if _VARIABLE.fullmatch(word) and word.strip("${}") not in ("HOME", "PWD") and not re.search("[;&|]", value):
            return value.split()
        if braces := _BRACES.search(value):
            return [value[: braces.start()] + choice + value[braces.end() :] for choice in braces[1].split(",")]
        return [value]

    def _with_home(self, word: str) -> str:
        word = re.sub(r"^~(?=[a-z_][\w-]*(/|$))", "/home/", word)
        return self._variables["HOME"] + word[1:] if word == "~" or word.startswith("~/") else word


def _posix(path: str) -> str:
    """A Windows path as Git Bash spells it."""
    return re.sub(r"^([A-Za-z]):(?=/)", lambda drive: f"/{drive[1].lower()}", path.replace("\\", "/"))


def _downloads(calls: list[Invocation]) -> bool:
    return any(call.name in _DOWNLOADERS for call in calls)
