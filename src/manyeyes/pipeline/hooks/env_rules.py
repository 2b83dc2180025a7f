"""Commands that change a .env file. Reading one is allowed, and so is changing a template."""

import posixpath
import re

from manyeyes.pipeline.hooks.git_rules import git_subcommand
from manyeyes.pipeline.hooks.invocations import Invocation
from manyeyes.pipeline.hooks.options import parse_arguments
from manyeyes.pipeline.hooks.system_rules import dd_outputs, find_deletes

_ENV_FILE = re.compile(r"\.env([.*].*)?|.+\.env", re.IGNORECASE)
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults|schema)(\.|$)", re.IGNORECASE)

_FILE_CHANGERS = ("rm", "unlink", "shred", "trash", "mv", "tee", "sponge", "truncate", "touch", "patch", "dos2unix")
_EDITORS = ("ed", "ex", "vi", "vim", "nvim", "nano", "emacs")
_COPIERS = ("cp", "ln", "install", "rsync", "scp")
_STREAM_EDITORS = ("sed", "gsed", "perl", "ruby", "awk", "gawk")
_OUTPUT_OPTIONS = {
    "curl": "-o --output",
    "wget": "-O --output-document",
    "sort": "-o --output",
}

_PATH_ARGUMENT = r"""\(\s*["']([^"'\n]+)["']"""
_OPEN_FOR_WRITING = rf"""open{_PATH_ARGUMENT}\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)"""
_PATHLIB_WRITE = rf"Path{_PATH_ARGUMENT}\s*\)\.(?:write_|unlink)"
_WRITING_FUNCTION = rf"(?:(?:write|append)File(?:Sync)?|unlink(?:Sync)?|os\.remove|File\.write){_PATH_ARGUMENT}"
_WRITE_IN_CODE = re.compile(f"{_OPEN_FOR_WRITING}|{_PATHLIB_WRITE}|{_WRITING_FUNCTION}")


def changes_env_file(invocation: Invocation) -> bool:
    paths = invocation.writes + _changed_by_program(invocation)
    for groups in _WRITE_IN_CODE.findall(invocation.code):
        paths.append("".join(groups))  # only one of them matched
    return any(_is_env_file(path) for path in paths)


def _is_env_file(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_ENV_FILE.fullmatch(name)) and not _TEMPLATE.search(name)


def _changed_by_program(invocation: Invocation) -> list[str]:
    """The words that may name a file which the program changes."""
    name = invocation.name
    args = invocation.args
    if name in _FILE_CHANGERS or name in _EDITORS:
        return parse_arguments(args).operands
    if name in _COPIERS:
        return _changed_by_copy(invocation)
    if name in _STREAM_EDITORS:
        return _changed_in_place(invocation)
    if name in _OUTPUT_OPTIONS:
        output_options = _OUTPUT_OPTIONS[name]
        arguments = parse_arguments(args, output_options)
        return [arguments.value(option) for option in output_options.split()]
    if name == "dd":
        return dd_outputs(invocation)
    if name == "dotenv" and ("set" in args or "unset" in args):
        return [".env"]
    if name == "find":
        spares_files = "!" in args or "-not" in args or "-prune" in args
        if find_deletes(invocation) and not spares_files:
            return args
    return _changed_by_git(invocation)


def _changed_by_copy(invocation: Invocation) -> list[str]:
    """A copy into a folder keeps its name, so then the sources count too."""
    valued = "--target-directory --exclude"
    if invocation.name != "rsync":  # whose -t keeps the times
        valued += " -t"
    arguments = parse_arguments(invocation.args, valued)
    if not arguments.operands:
        return []
    destination = arguments.operands[-1]
    is_folder = posixpath.basename(destination) in ("", ".", "..")
    if is_folder or arguments.value("-t", "--target-directory"):
        return arguments.operands
    return [destination]


def _changed_in_place(invocation: Invocation) -> list[str]:
    arguments = parse_arguments(invocation.args, "-e -f -M -I --expression --file")
    if not arguments.has("-i", "--in-place"):
        return []
    if invocation.name == "perl" or arguments.has("-e", "-f", "--expression", "--file"):
        return arguments.operands
    return arguments.operands[1:]  # the first is the script


def _changed_by_git(invocation: Invocation) -> list[str]:
    subcommand, args = git_subcommand(invocation)
    if subcommand not in ("rm", "mv", "checkout", "restore", "clean"):
        return []
    arguments = parse_arguments(args, "-e --exclude -b -B")
    changes_only_index = arguments.has("--cached", "--staged") and "--worktree" not in arguments.options
    if changes_only_index:
        return []
    return arguments.operands
