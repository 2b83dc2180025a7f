"""How the release wrote each `089080e/<workflow>/stored.txt`. It is no test, and runs only when it is named:

MANYEYES_RECORD_GOLDEN=1 pytest tests/golden/record_workflows.py    # only while src/ is the release's
"""

import json
import sqlite3
from contextlib import closing

import pytest
from golden.recorded import RECORDING, RELEASE
from golden.test_golden_hunt import REPO, WINDOW, merge
from golden.test_golden_hunt import hunt as hunt
from golden.test_golden_pipeline import CAST, HOOKS, HOOKS_WITH_HOME, TEST
from golden.test_golden_pipeline import project as project
from golden.test_golden_trials import FILES, STORE, harvest_words
from golden.test_golden_trials import repository as repository
from golden.workflows import machine_values
from made_pipelines import TASK
from trial_repo import skill

from manyeyes.testing.standin import GOOD_REVIEW, ScriptedReply, failure

pytestmark = pytest.mark.skipif(not RECORDING, reason="it would overwrite what the release stored")

NEVER_READ_BACK = ("*lock", "*.html", "*.log", "diagnostics.json", "prompt.txt")
CENTURY_MINUTES = 100 * 365 * 24 * 60


def save_files(workflow, rig, *places, leave_out=("*lock",)):
    sections = []
    for place in places:
        paths = sorted(place.rglob("*")) if place.is_dir() else [place]
        for path in paths:
            if path.is_file() and not any(path.match(pattern) for pattern in leave_out):
                content = as_sql(path) if path.suffix == ".sqlite" else path.read_text(encoding="utf-8")
                sections.append(f"==> {path.relative_to(rig.folder)} <==\n{content}\n")

    text = "".join(sections)
    for placeholder, value in machine_values(rig).items():
        text = text.replace(value, placeholder)
    (RELEASE / workflow).mkdir(parents=True, exist_ok=True)
    (RELEASE / workflow / "stored.txt").write_text(text, encoding="utf-8")


def as_sql(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([f"PRAGMA user_version = {version};", *database.iterdump()])


def run(rig, *words, code=0, env=None):
    ran = rig.run(*words, env=env)
    assert ran.code == code, ran.output
    return ran


def test_record_a_hunt(hunt):
    rig = hunt.rig
    flags = (REPO, *WINDOW, "--lanes", "2", "--max-cost", "1", "--exclude", "*.lock", "--mask", "Initech")
    merge(hunt, 1)
    run(rig, "hunt", "run", *flags)

    merge(hunt, 2)
    hunt.vendor.script("a", GOOD_REVIEW)
    hunt.vendor.script("b", failure("auth"))
    hunt.slack_answers(ScriptedReply(status=404, body="no_service"))
    run(rig, "hunt", "run", *flags, code=4)

    crontab = rig.write(rig.folder / "crontab", run(rig, "hunt", "schedule", "cron", *flags).stdout)
    save_files("hunt", rig, crontab, hunt.home, leave_out=NEVER_READ_BACK)


def start_portable_task(project, text):
    """A task that waits after its plan and review, and whose hash holds no path of this machine.

    Its repository is named as in a hunt's tasks. Showing it has the release take the hash anew.
    """
    flags = ("--max-cost", "1", "--timeout", "120", "--no-fallback", "--mask", "Initech", "--mask-secrets")
    task = run(project.rig, "pipeline", "start", text, *CAST, *TEST, *flags, "--json", code=5).json["id"]
    project.sql(f"UPDATE tasks SET rest = replace(rest, '{project.rig.work}', 'acme/calc')")
    project.sql(f"UPDATE tasks SET rest = replace(rest, '{project.rig.registry}', '../channels.json')")
    run(project.rig, "pipeline", "show", task)
    return task


def test_record_a_pipeline(project):
    rig = project.rig
    project.git("remote", "add", "origin", "https://example.com/acme/calc.git")
    project.settings(
        mode="safe_automatic",
        roles={"oversee": "oversee"},
        vendors={"research": ["deepseek", "openai"]},
        variants={"research": {"deepseek": "deepseek-v4-pro"}},
        max_turns=3,
        max_depth=5,
        max_thread=50,
        max_age_minutes=CENTURY_MINUTES,
        duplicate_seconds=30,
        test_timeout=600,
    )

    done = start_portable_task(project, TASK)
    run(rig, "pipeline", "approve", done)
    run(rig, "pipeline", "run")
    approved = start_portable_task(project, f"{TASK}, s'il vous plaît")  # the hash is of ASCII escapes
    run(rig, "pipeline", "approve", approved)
    start_portable_task(project, f"{TASK}, some day")

    run(rig, "pipeline", "hooks", "install", env={"MANYEYES_HOME": str(rig.folder / "other-home")})
    (rig.work / HOOKS).rename(rig.work / HOOKS_WITH_HOME)
    rig.write(HOOKS, json.dumps({"model": "mine"}, indent=2))
    run(rig, "pipeline", "hooks", "install")
    save_files("pipeline", rig, project.folder.parent, rig.work / ".claude")


def test_record_trials(repository):
    rig = repository
    store = rig.work / STORE
    run(rig, "trial", "init", "--remind")
    config = (store / "config.yaml").read_text()
    rig.write(store / "config.yaml", f"{config}\nparallel: 1\nk_screen: 1\nk_confirm: 2\n")
    for name in FILES:
        rig.write(name, "mended\n")
        run(rig, *harvest_words(name))
        rig.write(name, "broken\n")
    run(rig, "trial", "lesson", "It did not read the file", "--task", "1")

    rig.write(".claude/rules/old.md", '---\npaths: ["f1.txt"]\n---\nKeep it short.\n')
    for name in ("careful", "tidy", "useless"):
        rig.write(store / "candidate" / name / "SKILL.md", skill(name))
    run(rig, "trial", "bury", "useless", "--reason", "It says nothing new")
    run(rig, "trial", "sweep", "--candidate", "careful", "--phase", "screen", "--theme-tasks", "1", "2")
    run(rig, "trial", "sweep", "--candidate", "careful", "--phase", "confirm")

    sweep = run(rig, "trial", "sweep", "--candidate", "tidy", "--phase", "screen", "--tasks", "1", "--json")
    results = rig.work / sweep.json["file"]
    start, first_rollout, *_ = results.read_text().splitlines(keepends=True)
    results.write_text(start + first_rollout)  # as a kill would leave it

    run(rig, "trial", "prune", "plan", "old")
    run(rig, "trial", "prune", "approve")
    save_files("trials", rig, store, rig.work / ".claude/rules", rig.work / ".claude/settings.local.json")
