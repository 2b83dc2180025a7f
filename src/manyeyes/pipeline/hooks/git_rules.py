"""Force pushes, and deleting the main branch."""

import re
from itertools import pairwise

from manyeyes.pipeline.hooks.invocations import Invocation, invocations_in
from manyeyes.pipeline.hooks.options import after_options, parse_arguments
from manyeyes.pipeline.hooks.wrappers import GIT_VALUED

_MAIN_BRANCH = re.compile(r"(refs/)?(heads/)?(main|master|trunk)")
_FORCING_SETTING = re.compile(r"remote\..+\.(push=\+.*|mirror(=(true|yes|on|1))?)", re.IGNORECASE)
_PUSH_VALUED = "-o --push-option --repo --receive-pack --exec"


def force_pushes(invocation: Invocation) -> bool:
    if invocation.name == "gh":
        return invocation.args[:2] == ["repo", "sync"] and "--force" in invocation.args
    subcommand, args = git_subcommand(invocation)
    if subcommand not in ("push", "send-pack"):
        return False
    arguments = parse_arguments(args, _PUSH_VALUED)
    if arguments.has("-f", "--force-with-lease", "--force-if-includes", "--mirror"):
        return True
    if any(refspec.startswith("+") for refspec in arguments.operands):
        return True
    return any(_FORCING_SETTING.fullmatch(setting) for setting in _settings(invocation))


def deletes_main(invocation: Invocation) -> bool:
    if invocation.name == "gh" and invocation.args[:1] == ["api"]:
        return _api_deletes_main(invocation)
    subcommand, args = git_subcommand(invocation)
    if subcommand not in ("push", "branch", "update-ref"):
        return False
    arguments = parse_arguments(args, _PUSH_VALUED)
    if arguments.has("-d", "-D", "--delete"):
        return _includes_main(arguments.operands)
    if subcommand == "push":
        deleted = [refspec.removeprefix(":") for refspec in arguments.operands if refspec.startswith(":")]
        return _includes_main(deleted)
    return False


def git_subcommand(invocation: Invocation) -> tuple[str, list[str]]:
    """The subcommand and its arguments, also through an alias that `-c` defines. Both are empty if this is not git."""
    if invocation.name.startswith("git-"):
        return invocation.name.removeprefix("git-"), invocation.args
    if invocation.name not in ("git", "hub"):
        return "", []
    subcommand, *args = after_options(invocation.args, GIT_VALUED) or [""]
    for setting in _settings(invocation):
        name, _, meaning = setting.partition("=")
        if name == f"alias.{subcommand}":
            return git_subcommand(_expand_alias(meaning, args, invocation.folder))
    return subcommand, args


def _expand_alias(meaning: str, args: list[str], folder: str) -> Invocation:
    """An alias that starts with `!` is shell text, whose last command gets the arguments."""
    text = meaning[1:] if meaning.startswith("!") else f"git {meaning}"
    *_, last = invocations_in(text, folder)
    return last._replace(args=last.args + args)


def _api_deletes_main(gh: Invocation) -> bool:
    options, operands = parse_arguments(gh.args, "-X --method")
    method = options.get("-X", options.get("--method", ""))
    if method.upper() != "DELETE":
        return False
    refs = [endpoint.partition("/git/")[2] for endpoint in operands]
    return _includes_main(refs)


def _includes_main(refs: list[str]) -> bool:
    return any(_MAIN_BRANCH.fullmatch(ref) for ref in refs)


def _settings(git: Invocation) -> list[str]:
    """What `-c` sets, each as `name=value`."""
    return [value for option, value in pairwise(git.args) if option == "-c"]
