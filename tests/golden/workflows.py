"""What the golden tests of the hunt, the pipeline and trials share.

The files that the release stored for each are kept in one text, `089080e/<workflow>/stored.txt`, each under a line
`==> path <==`. As a tree they would not get into git whole, since a trial store has a .gitignore of its own.
`record_workflows.py` shows how they were made.
"""

import json
import re
import shlex
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

from golden.recorded import RELEASE, assert_as_released

from manyeyes.testing.rig import Ran

HEADING = re.compile(r"^==> (.+) <==\n", re.MULTILINE)

# Times, estimates and words for people, in the JSON of any workflow.
VARYING = ("detail", "likely_cause", "suggested_fix", "warnings", "seconds", "likely_usd")


class Transcript:
    """Runs commands with --json, and keeps each one's exit code and output under a label."""

    def __init__(self, rig):
        self.rig = rig
        self.runs = {}
        # What differs from run to run, each with the text that is compared in its place.
        self.aliases = {
            str(rig.folder): "<RIG>",
            '"offline": false': '"offline": true',  # not every machine can cut a test command off from the network
        }

    def run(self, label, *words):
        ran = self.rig.run(*words, "--json")
        assert ran.stdout, f"{label} printed no JSON: {ran.stderr}"
        self.runs[label] = {"exit": ran.code, "json": ran.json}
        return ran.json

    def assert_as_released(self, name, varying):
        text = json.dumps(self.runs)
        for value, alias in self.aliases.items():
            text = text.replace(value, alias)
        assert_as_released(name, json.loads(text), (*VARYING, *varying))


def restore_files(workflow, rig):
    """Puts what the release stored into the rig. A queue is kept as SQL."""
    text = (RELEASE / workflow / "stored.txt").read_text(encoding="utf-8")
    for placeholder, value in machine_values(rig).items():
        text = text.replace(placeholder, value)

    parts = HEADING.split(text)
    for name, section in zip(parts[1::2], parts[2::2], strict=True):
        path = rig.folder / name
        content = section.removesuffix("\n")
        if path.suffix == ".sqlite":
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path)) as database:
                database.executescript(content)
        else:
            rig.write(path, content)


def machine_values(rig):
    """What each placeholder in the stored files stands for on this machine."""
    script = Path(sysconfig.get_path("scripts"), "manyeyes")
    launcher = [str(script)] if script.is_file() else rig.launcher
    values = {"<MANYEYES>": shlex.join(launcher), "<PYTHON>": shlex.quote(sys.executable), "<RIG>": str(rig.folder)}
    if "GITHUB_API_URL" in rig.env:
        values["<GITHUB>"] = rig.env["GITHUB_API_URL"]
    return values


def run_hook(rig, settings_file, event, given):
    """Runs the command that a settings file holds for an event, as Claude Code does."""
    settings = json.loads((rig.work / settings_file).read_text(encoding="utf-8"))
    command = settings["hooks"][event][0]["hooks"][0]["command"]
    stdin = json.dumps({"hook_event_name": event, "cwd": str(rig.work), **given})
    # Not rig.execute, which marks a process as a child of manyeyes: in those, a hook does nothing.
    ran = subprocess.run(
        ["sh", "-c", command], input=stdin, cwd=rig.work, env=rig.env, capture_output=True, text=True, timeout=120
    )
    return Ran(ran.returncode, ran.stdout, ran.stderr)
