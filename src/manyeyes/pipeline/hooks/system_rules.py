"""Commands that ruin a machine or an account."""

import re
from itertools import takewhile

from manyeyes.pipeline.hooks.invocations import Invocation, home_folder
from manyeyes.pipeline.hooks.options import has, split

_SYSTEM = re.compile(
    r"/(bin|boot|dev|etc|lib(32|64)?|opt|proc|root|sbin|srv|sys|var(/lib)?|usr(/(bin|lib|local|share))?"
    r"|(home|Users)(/[^/]+)?|Applications|Library|System|Volumes|(mnt/)?[a-z](/Users(/[^/]+)?|/Windows)?)"
)
_DISK = re.compile(r"/dev/((sd|hd|vd|xvd)[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper/)")
_DISK_WRITERS = ("mkfs", "mke2fs", "mkswap", "wipefs", "blkdiscard", "shred", "tee")
_NARROWING = re.compile(r"-(i?(name|path|regex|wholename)|[acm](time|min)|newer\w*|size|empty|user|perm)")


def wipes_vital_folder(call: Invocation) -> bool:
    if call.name == "find":
        starts = list(takewhile(lambda arg: not re.match(r"-[a-z]|[(!]", arg), call.args)) or ["."]
        deleting = "-delete" in call.args or "rm" in call.args
        return deleting and not any(map(_NARROWING.fullmatch, call.args)) and _any_vital(call, starts)
    options, operands = split(call.args)
    return call.name == "rm" and has(options, "-r", "-R", "--recursive") and _any_vital(call, operands)


def opens_vital_folder(call: Invocation) -> bool:
    options, operands = split(call.args)
    return (
        call.name in ("chmod", "chown", "chgrp")
        and has(options, "-R", "--recursive")
        and _any_vital(call, operands[1:])
    )


def overwrites_disk(call: Invocation) -> bool:
    targets = list(call.writes)
    if call.name == "dd":
        targets += [arg[3:] for arg in call.args if arg.startswith("of=")]
    elif call.name.partition(".")[0] in _DISK_WRITERS:
        targets += call.args
    elif call.name == "cp":
        targets += call.args[-1:]
    return any(_DISK.match(call.path(target)) for target in targets)


def _any_vital(call: Invocation, words: list[str]) -> bool:
    """Everything in a folder counts as the folder."""
    paths = (re.sub(r"(/\.?\*+)+$", "", call.path(word)) for word in words if word)
    return any(_SYSTEM.fullmatch(path) or f"{home_folder()}/".startswith(f"{path.rstrip('/')}/") for path in paths)
