"""Programs that run another: sudo, env, `bash -c` and their kin."""

import re
import shlex
from typing import NamedTuple

from manyeyes.pipeline.hooks.options import split

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=(.*)", re.S)
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh")
INTERPRETERS = ("python", "perl", "ruby", "node", "php")
GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"

_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "until", "do", "coproc")
# Each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "busybox", "unbuffer", "bunx", "xvfb-run"), ""),
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "time": "-f -o --format --output",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "caffeinate": "-t -w",
    "stdbuf": "-i -o -e",
    "timeout": "-k -s --kill-after --signal",
    "flock": "-w -E --timeout",
    "xargs": "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    "npx": "-p --package",
    "uvx": "-p --python --with --from",
}
_RUNNERS = ("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "conda run", "bundle exec", "pnpm exec")
_RUNNER_VALUED = "-n -p --name --python --with --extra --group --project --directory --package --env-file"
_JOINERS = {"eval": "", "watch": "-n --interval", "ssh": "-b -c -D -E -F -i -J -L -l -o -p -R -S -W"}
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")


class CodeSource(NamedTuple):
    """Where a program gets the code that it runs."""

    text: str = ""
    file: str = ""
    stdin: bool = False


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return "python" if re.fullmatch(r"python[\d.]*|py", name) else name


def unwrapped(words: list[str]) -> list[str]:
    """From the program that does the work."""
    while words:
        name = program_name(words[0])
        if words[0] in _KEYWORDS or ASSIGNMENT.match(words[0]):
            words = words[1:]
        elif name == "function" and "{" in words:
            words = words[words.index("{") :]
        elif " ".join([name, *words[1:2]]) in _RUNNERS:
            words = split(words[2:], _RUNNER_VALUED, leading=True)[1]
        elif name in _WRAPPERS:
            words = _wrapped(name, words[1:])
        else:
            break
    return words


def _wrapped(name: str, args: list[str]) -> list[str]:
    options, rest = split(args, _WRAPPERS[name], leading=True)
    if name == "command" and options.keys() & {"-v", "-V"}:
        return []
    if name == "env" and (line := options.get("-S") or options.get("--split-string")):
        return ["eval", line, shlex.join(rest)]
    if name == "sudo" and not rest and options.keys() & {"-s", "-i"}:
        return ["sh"]
    if name == "flock" and rest[1:2] == ["-c"]:
        return ["sh", *rest[1:]]
    return rest[1:] if name in ("timeout", "flock") or rest[:1] == ["-"] else rest


def code_source(name: str, args: list[str]) -> CodeSource:
    if name in SHELLS or name in ("source", "."):
        signed = [f"-{arg[1:]}" if arg.startswith("+") else arg for arg in args]
        options, rest = split(signed, "-o -O --rcfile --init-file", leading=True)
        if "-c" in options:
            return CodeSource(text="".join(rest[:1]))
        return CodeSource(stdin=True) if "-s" in options else _file_or_stdin(rest)
    if name in INTERPRETERS:
        options, rest = split(args, "-c -e -E -m -p -r --eval", leading=True)
        code = [value for value in options.values() if value]
        return CodeSource(text=code[0]) if code else _file_or_stdin(rest)
    if name in _JOINERS:
        rest = split(args, _JOINERS[name], leading=True)[1]
        return CodeSource(text=" ".join(rest[1:] if name == "ssh" else rest))
    if name == "su":
        options = split(args, "-c --command")[0]
        return CodeSource(text=options.get("-c") or options.get("--command", ""))
    if name == "find":
        return CodeSource(text="\n".join(_executed(args)))
    if name == "git":
        return CodeSource(text=_run_by_git(split(args, GIT_VALUED, leading=True)[1]))
    return CodeSource(text="".join(args[:1])) if name == "trap" else CodeSource()


def _file_or_stdin(operands: list[str]) -> CodeSource:
    return CodeSource(file=operands[0]) if operands and operands[0] not in _STDIN else CodeSource(stdin=True)


def _executed(args: list[str]) -> list[str]:
    starts = [at + 1 for at, arg in enumerate(args) if arg in ("-exec", "-execdir", "-ok", "-okdir")]
    ends = [at for at, arg in enumerate([*args, ";"]) if arg in (";", "+")]
    return [shlex.join(args[start : min(end for end in ends if end >= start)]) for start in starts]


def _run_by_git(words: list[str]) -> str:
    if words[:1] == ["submodule"] and "foreach" in words:
        return " ".join(split(words[words.index("foreach") + 1 :], leading=True)[1])
    options = split(words, "-x --exec")[0] if words[:1] == ["rebase"] else {}
    return options.get("-x") or options.get("--exec", "")
