"""Every command and flag of the release is still offered."""

import sys

from golden.recorded import RECORDING, RELEASE

# Prints a line for each command: its name, a colon, and its flags, with "=" after those that take a value.
WALK_THE_HELP = r"""
import contextlib, io, re, runpy, sys

def help_of(command):
    sys.argv = ["manyeyes", *command, "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as screen, contextlib.suppress(SystemExit):
        runpy.run_module("manyeyes", run_name="__main__")
    return screen.getvalue()

def walk(command):
    text = help_of(command)
    rows = re.findall(r"(?m)^  (\S+(?: \S+)*)", text)
    flags = []
    for row in rows:
        if re.match(r"--?\w", row):
            flags += [name + ("=" if value else "") for name, value in re.findall(r"(--?[\w-]+)( [^-/])?", row)]
    print(" ".join(["manyeyes", *command]) + ":", *dict.fromkeys(flags))
    if "COMMAND" in text.partition("\n")[0]:
        for row in rows:
            if re.fullmatch(r"[a-z][a-z-]*", row):
                walk([*command, row])

walk([])
"""


def flags_by_command(listing):
    rows = (line.partition(":") for line in listing.splitlines())
    return {command: set(flags.split()) for command, _, flags in rows}


def test_every_released_command_has_its_released_flags(rig):
    ran = rig.execute(sys.executable, "-c", WALK_THE_HELP)
    assert ran.code == 0, ran.output
    if RECORDING:
        (RELEASE / "flags.txt").write_text(ran.stdout)
    today = flags_by_command(ran.stdout)
    for command, flags in flags_by_command((RELEASE / "flags.txt").read_text()).items():
        assert command in today
        assert flags - today[command] == set(), f"`{command}` has lost or changed these flags"


def test_the_alias_and_the_flag_that_the_help_hides_are_still_taken(rig):
    assert rig.run("skill", "remove", "claude", "--channels", "unused.json").code == 0
