"""Force pushes, and deleting the main branch."""

import re
from itertools import pairwise

from manyeyes.pipeline.hooks.invocations import Invocation, invocations_in
from manyeyes.pipeline.hooks.options import has, split
from manyeyes.pipeline.hooks.wrappers import GIT_VALUED

_MAIN = re.compile(r"(refs/)?(heads/)?(main|master|trunk)")
_FORCING_SETTING = re.compile(r"remote\..+\.(push=\+.*|mirror(=(true|yes|on|1))?)", re.I)
_PUSH_VALUED = "-o --push-option --repo --receive-pack --exec"


def force_pushes(call: Invocation) -> bool:
    if call.name == "gh":
        return call.args[:2] == ["repo", "sync"] and "--force" in call.args
    verb, args = git_verb(call)
    if verb not in ("push", "send-pack"):
        return False
    options, operands = split(args, _PUSH_VALUED)
    return (
        has(options, "-f", "--force-with-lease", "--force-if-includes", "--mirror")
        or any(operand.startswith("+") for operand in operands)
        or any(map(_FORCING_SETTING.fullmatch, _settings(call)))
    )


def deletes_main(call: Invocation) -> bool:
    if call.name == "gh" and call.args[:1] == ["api"]:
        options, operands = split(call.args, "-X --method")
        deleting = options.get("-X", options.get("--method", "")).upper() == "DELETE"
        return deleting and any(_MAIN.fullmatch(operand.partition("/git/")[2]) for operand in operands)
    verb, args = git_verb(call)
    options, operands = split(args, _PUSH_VALUED)
    if verb in ("push", "branch", "update-ref") and has(options, "-d", "-D", "--delete"):
        return any(map(_MAIN.fullmatch, operands))
    return verb == "push" and any(ref.startswith(":") and _MAIN.fullmatch(ref[1:]) for ref in operands)


def git_verb(call: Invocation) -> tuple[str, list[str]]:
    """The subcommand and its arguments, also through an alias that `-c` defines."""
    if call.name.startswith("git-"):
        return call.name.removeprefix("git-"), call.args
    if call.name not in ("git", "hub"):
        return "", []
    verb, *args = split(call.args, GIT_VALUED, leading=True)[1] or [""]
    for name, _, meaning in (setting.partition("=") for setting in _settings(call)):
        if name == f"alias.{verb}":
            *_, meant = invocations_in(meaning[1:] if meaning.startswith("!") else f"git {meaning}", call.folder)
            return git_verb(meant._replace(args=[*meant.args, *args]))
    return verb, args


def _settings(call: Invocation) -> list[str]:
    return [value for option, value in pairwise(call.args) if option == "-c"]
