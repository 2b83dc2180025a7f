"""A small repository with a failing test, and what the roles say about it."""

import json
import shlex
import sqlite3
import sys
from contextlib import closing

END = "\nREVIEW-COMPLETE"
BROKEN, FIXED = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
CHECK = (
    "from calc import add\nopen('litter.txt', 'w').close()\nassert add(2, 3) == 5, 'sum is wrong'\nprint('1 passed')\n"
)
TEST = shlex.join([sys.executable, "-B", "check.py"])
TASK = "Make add() in calc.py add"
PLAN, REVIEW = "## Steps\nFlip the sign.\n## Risks\nFew." + END, "Mind negative numbers." + END
APPROVE = "The sign is right.\nVERDICT: APPROVE" + END
AGGRESSIVE = ("--mode", "aggressive_automatic")
DIRECT = (*AGGRESSIVE, "--no-planning", "--no-review")
ROLES = ("plan", "review", "implement", "oversee")


def replacing(old, new, path="calc.py"):
    return f"{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE" + END


FIX = replacing("    return a - b", "    return a + b")


class Project:
    def __init__(self, rig):
        self.rig, self.vendor = rig, rig.vendor
        self.folder = rig.home / ".manyeyes" / "pipeline"
        self.git("init", "-q")
        self.commit({"calc.py": BROKEN, "check.py": CHECK})
        for role, answer in zip(ROLES, (PLAN, REVIEW, FIX, APPROVE), strict=True):
            self.vendor.script(role, answer)
        self.cast()

    def git(self, *args):
        ran = self.rig.execute(str(self.rig.bin / "git"), "-c", "user.name=t", "-c", "user.email=t@localhost", *args)
        assert ran.code == 0, ran.output
        return ran.stdout

    def commit(self, files):
        for name, text in files.items():
            self.rig.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-qm", "files")

    def cast(self, **channels):
        """Each role has a channel of its own name."""
        self.rig.channels(**{role: self.rig.api(role) for role in ROLES} | channels)

    def start_words(self, *flags, task=TASK):
        return ("pipeline", "start", task, *(f"--role={role}={role}" for role in ROLES), *flags, "--json")

    def start(self, *flags, task=TASK, env=None):
        return self.rig.run(*self.start_words(*flags, task=task), env=env, seconds=300)

    def do(self, *words, env=None):
        return self.rig.run("pipeline", *words, "--json", env=env, seconds=300)

    def settings(self, **pipeline):
        self.rig.write(self.folder.parent / "settings.yaml", json.dumps({"pipeline": pipeline}))

    def called(self):
        return [call.model for call in self.vendor.calls()]

    def events(self, kind):
        lines = (self.folder / "events.jsonl").read_text().splitlines()
        return [event for event in map(json.loads, lines) if event["kind"] == kind]

    def sql(self, statement):
        with closing(sqlite3.connect(self.folder / "queue.sqlite")) as db, db:
            return db.execute(statement).fetchall()

    def files(self):
        """Every byte of the user's tree, with its .git."""
        return {path: path.read_bytes() for path in self.rig.work.rglob("*") if path.is_file()}

    def copies(self):
        return list((self.rig.folder / "tmp").glob("manyeyes-pipeline-*"))
