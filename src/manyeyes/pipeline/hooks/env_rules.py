"""Commands that change a .env file. Reading one is allowed, and so is changing a template."""

import posixpath
import re

from manyeyes.pipeline.hooks.git_rules import git_verb
from manyeyes.pipeline.hooks.invocations import Invocation
from manyeyes.pipeline.hooks.options import has, split

_ENV_FILE = re.compile(r"\.env([.*].*)?|.+\.env", re.I)
_TEMPLATE = re.compile(r"(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults|schema)(\.|$)", re.I)
_CHANGE_ALL = ("rm", "unlink", "shred", "trash", "mv", "tee", "sponge", "truncate", "touch", "patch", "dos2unix")
_EDITORS = ("ed", "ex", "vi", "vim", "nvim", "nano", "emacs")
_CHANGE_LAST = ("cp", "ln", "install", "rsync", "scp")
_OUTPUT_OPTIONS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output"}
_WRITTEN_BY_CODE = re.compile(
    r"""open\(\s*["']([^"'\n]+)["']\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)"""
    r"""|Path\(\s*["']([^"'\n]+)["']\s*\)\.(?:write_|unlink)"""
    r"""|(?:(?:write|append)File(?:Sync)?|unlink(?:Sync)?|os\.remove|File\.write)\(\s*["']([^"'\n]+)["']"""
)


def changes_env_file(call: Invocation) -> bool:
    by_code = ["".join(groups) for groups in _WRITTEN_BY_CODE.findall(call.code)]
    names = map(posixpath.basename, (*call.writes, *_changed(call), *by_code))
    return any(_ENV_FILE.fullmatch(name) and not _TEMPLATE.search(name) for name in names)


def _changed(call: Invocation) -> list[str]:
    name = call.name
    if name in _CHANGE_ALL or name in _EDITORS:
        return split(call.args)[1]
    if name in _CHANGE_LAST:
        return _copies(call)
    if name in ("sed", "gsed", "perl", "ruby", "awk", "gawk"):
        options, operands = split(call.args, "-e -f -M -I --expression --file")
        scripted = name == "perl" or has(options, "-e", "-f", "--expression", "--file")
        return operands[0 if scripted else 1 :] if has(options, "-i", "--in-place") else []
    if name in _OUTPUT_OPTIONS:
        options = split(call.args, _OUTPUT_OPTIONS[name])[0]
        return [options.get(option, "") for option in _OUTPUT_OPTIONS[name].split()]
    if name == "dd":
        return [arg[3:] for arg in call.args if arg.startswith("of=")]
    if name == "dotenv" and {"set", "unset"} & set(call.args):
        return [".env"]
    if name == "find" and {"-delete", "rm"} & set(call.args) and not {"!", "-not", "-prune"} & set(call.args):
        return call.args
    verb, args = git_verb(call)
    options, operands = split(args, "-e --exclude -b -B")
    index_only = has(options, "--cached", "--staged") and "--worktree" not in options
    return operands if verb in ("rm", "mv", "checkout", "restore", "clean") and not index_only else []


def _copies(call: Invocation) -> list[str]:
    """A copy into a folder keeps its name."""
    options, operands = split(call.args, "--target-directory --exclude" + ("" if call.name == "rsync" else " -t"))
    into_folder = options.get("-t") or options.get("--target-directory")
    if into_folder or (operands and posixpath.basename(operands[-1]) in ("", ".", "..")):
        return operands
    return operands[-1:]
