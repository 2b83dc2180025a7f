"""A real repository with a trial store, and a scripted agent: `from trial_repo import repo as repo`.

Task N asks to mend `fN.txt`. An agent is a shell script that runs in the checkout, with the file's name in $FILE,
and with $LOG naming a folder outside it.
"""

import json

import pytest

STORE = ".manyeyes/trials"
MEND = 'echo mended > "$FILE"'
MEND_WITH_SKILL = f"if [ -f .claude/skills/careful/SKILL.md ]; then {MEND}; fi"


class TrialRepo:
    def __init__(self, rig):
        self.rig, self.store, self.log = rig, rig.work / STORE, rig.folder / "log"
        self.log.mkdir()
        rig.env |= {f"GIT_{role}_NAME": "tester" for role in ("AUTHOR", "COMMITTER")}
        rig.env |= {f"GIT_{role}_EMAIL": "tester@example.com" for role in ("AUTHOR", "COMMITTER")}
        for number in range(1, 7):
            rig.write(f"f{number}.txt", "broken\n")
        rig.write(f"{STORE}/.gitignore", "/results/\n/candidate/\n")
        self.git("init", "-q", "--initial-branch=main")
        self.base = self.commit("Start")
        self.configure()
        self.agent(MEND_WITH_SKILL)

    def git(self, *args):
        ran = self.rig.execute(str(self.rig.bin / "git"), *args)
        assert ran.code == 0, ran.output
        return ran.stdout.strip()

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)
        return self.git("rev-parse", "HEAD")

    def configure(self, **settings):
        """One worker unless told otherwise, since a busy machine voids a parallel sweep."""
        self.rig.write(f"{STORE}/config.yaml", json.dumps({"parallel": 1, **settings}))

    def agent(self, script, **fields):
        program = self.rig.shell_program("agent", f"LOG='{self.log}'\nread -r _ FILE\n{script}")
        self.rig.channels(agent={"command": [str(program)], "vendor": "scripted", "billing": "free", **fields})

    def task(self, number, check=None, precondition=None, **facts):
        """Written directly, which is much quicker than a harvest."""
        name, folder = f"f{number}.txt", self.store / "tasks" / f"{number:03}"
        facts = {"title": f"Mend {name}", "base_sha": self.base} | facts
        files = {
            "task.yaml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in facts.items()),
            "prompt.txt": f"Mend {name}\n",
            "fix.patch": f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-broken\n+mended\n",
            "check.sh": check or f'read -r text < {name}; [ "$text" = mended ]\n',
            **({"precondition.sh": precondition} if precondition else {}),
        }
        for file, text in files.items():
            self.rig.write(folder / file, text)
        return folder

    def tasks(self, how_many):
        return [self.task(number) for number in range(1, how_many + 1)]

    def candidate(self, name="careful", text=None, file="SKILL.md"):
        return self.rig.write(self.store / "candidate" / name / file, text or skill(name))

    def live_skill(self, name="careful", text=None):
        return self.rig.write(f".claude/skills/{name}/SKILL.md", text or skill(name))

    def trial(self, *args, **options):
        return self.rig.run("trial", *args, **options)

    def sweep(self, phase, *args, candidate="careful"):
        return self.trial("sweep", "--phase", phase, *(["--candidate", candidate] if candidate else []), *args)

    def score(self, *args):
        return self.trial("score", "--json", *args).json

    def result_files(self):
        return sorted((self.store / "results").glob("*.jsonl"))

    def rollouts(self):
        lines = [line for path in self.result_files() for line in path.read_text().split("\n")[:-1]]
        return [record for record in map(json.loads, lines) if record["record"] == "rollout"]


def skill(name):
    return f"---\nname: {name}\ndescription: Use when mending a file.\n---\nRead the file before you mend it.\n"


@pytest.fixture
def repo(rig):
    return TrialRepo(rig)
