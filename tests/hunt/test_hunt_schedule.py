import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
from datetime import time
from pathlib import Path

import pytest
import yaml

from manyeyes.hunt.schedule import local
from manyeyes.testing.standin import CLEAN_REVIEW
from manyeyes.testing.standin.github import GitHubStandIn

TOOLS = os.environ.get("PATH", os.defpath)  # only to find the two validators
AWKWARD = """50% of $HOME's "<a&b>" -- \\ `x`"""
KEY = "sk-" + "Zq8w7E6r5T4y" * 3
SCHEDULERS = ("cron", "systemd", "launchd", "actions")


@pytest.fixture(autouse=True)
def project(rig, vendor):
    rig.execute("git", "init", "-q")
    rig.execute("git", "add", "users.py")
    rig.execute("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "Add users")
    rig.channels(one=rig.api("one", key_env=["ONE_KEY"]), two=rig.api("two"))
    rig.registry = rig.registry.rename(rig.work / "channels.json")
    for model in ("one", "two"):
        vendor.script(model, CLEAN_REVIEW)
    with GitHubStandIn() as github:
        rig.env |= github.env | {"MANYEYES_HOME": str(rig.home / AWKWARD)}
        yield


def schedule(rig, *args, **env):
    ran = rig.run("hunt", "schedule", *args, env=env)
    assert ran.code == 0, ran.output
    return ran.stdout


def plist(rig, *args, **env):
    return plistlib.loads(schedule(rig, "launchd", *args, **env).encode())


def as_cron_runs(command):
    """Up to the first bare %, with each escaped one restored."""
    return re.split(r"(?<!\\)%", command)[0].replace("\\%", "%")


def test_the_cron_line_hunts_with_an_empty_environment(rig):
    rig.write(rig.home / AWKWARD / "keys.env", f"ONE_KEY={KEY}\n")
    line = schedule(rig, "cron", "--at", "7:05", "--out", AWKWARD, "--only", "one", "two").splitlines()[-1]
    assert line.startswith("5 7 * * * ")
    done = subprocess.run(["/bin/sh", "-c", as_cron_runs(line.split(" ", 5)[5])], env={}, cwd=rig.home, timeout=120)
    assert done.returncode == 0, (rig.home / AWKWARD / "hunt/hunt.log").read_text()
    (report,) = (rig.work / AWKWARD).glob("hunt-*.json")
    assert json.loads(report.read_text())["status"] == "clean"
    assert rig.run("hunt", "check").code == 0


@pytest.mark.parametrize("word", [AWKWARD, "%", "a\\%b", "~", "#", "é %%"])
def test_cron_quoting_holds_with_and_without_cron(tmp_path, word):
    job = local.ScheduledJob(
        ["/bin/sh", "-c", 'printf "%s|%s" "$0" "$WORD"', word], {"WORD": word}, time(9), tmp_path / "log", []
    )
    command = local.cron(job).splitlines()[-1].split(" ", 5)[5]
    subprocess.run(["/bin/sh", "-c", f"{command}; {as_cron_runs(command)}"], env={}, check=True)
    assert job.log.read_text() == f"{word}|{word}" * 2


def test_the_plist_carries_flags_paths_and_environment(rig):
    agent = rig.write(rig.folder / "agents/codex", "#!/bin/sh\n")
    node = rig.write(rig.folder / "node/node", "#!/bin/sh\n")
    for program in (agent, node):
        program.chmod(0o755)
    env = {"CODEX_BIN": "../agents/codex", "PATH": f"{node.parent}:/unused:{rig.bin}", "SSL_CERT_FILE": "ca.pem"}
    flags = ("--since", "3d", "--max-cost", "0", "--no-training", "--exclude", AWKWARD, "--exclude", "*.lock")
    job = plist(rig, "acme/shop", "--at", "23:30", *flags, **env)
    program, *words = job["ProgramArguments"]
    assert Path(program).is_absolute() and job["StartCalendarInterval"] == {"Hour": 23, "Minute": 30}
    assert words[words.index("hunt") :] == [
        *("hunt", "run", "acme/shop", "--since", "3d", "--exclude", AWKWARD, "--exclude", "*.lock", "--no-training"),
        *("--channels", str(rig.registry), "--max-cost", "0.0"),
    ]
    found = job["EnvironmentVariables"]
    assert [Path(each).resolve() for each in found["PATH"].split(":")[:3]] == [node.parent, rig.bin, agent.parent]
    assert Path(found["CODEX_BIN"]).resolve() == agent and found["SSL_CERT_FILE"] == str(rig.work / "ca.pem")
    assert "MANYEYES_CHILD" not in found
    assert (found["HOME"], found["MANYEYES_HOME"]) == (str(rig.home), str(rig.home / AWKWARD))


def test_every_flag_of_run_can_be_passed_on():
    from typer.main import get_command

    from manyeyes.cli.hunt import app

    flags = {name: {each.opts[0] for each in body.params} for name, body in get_command(app).commands.items()}
    assert flags["run"] - flags["schedule"] == {"--dry-run", "--json"}


def test_the_target_is_the_last_hunts_or_else_this_repository(rig):
    assert str(rig.work) in plist(rig)["ProgramArguments"]
    rig.run("hunt", "run", "acme/shop")
    assert "acme/shop" in plist(rig)["ProgramArguments"]


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_no_secret_is_printed(rig, scheduler):
    secrets = {"ONE_KEY": KEY, "GITHUB_TOKEN": KEY[::-1], "CLAUDE_CODE_OAUTH_TOKEN": "tiny1"}
    secrets["SLACK_WEBHOOK_URL"] = "http://127.0.0.1/services/" + KEY[5:]
    text = schedule(rig, scheduler, **secrets, https_proxy="me:" + "pw9@127.0.0.1:3128", NO_PROXY="localhost")
    assert not [value for value in (*secrets.values(), "pw9") if value in text]
    assert "ONE_KEY" in text
    assert scheduler == "actions" or all(words in text for words in ("keys.env", "https_proxy holds", "NO_PROXY"))


def test_systemd_catches_up_and_escapes(rig):
    text = schedule(rig, "systemd", "--exclude", "5% $X")
    assert "Persistent=true" in text and "OnCalendar=*-*-* 09:00:00" in text
    assert '"--exclude" "5%% $$X"' in text and """50%% of $HOME's \\"<a&b>\\" -- \\\\ `x`"\n""" in text


def test_the_workflow(rig):
    url = "https://example.com/acme/manyeyes@v1"
    flow = yaml.safe_load(schedule(rig, "actions", ".", "acme/shop", "--exclude", "a b", "--install-from", url))
    assert flow["permissions"] == {"contents": "read", "pull-requests": "read"}
    assert flow["concurrency"]["cancel-in-progress"] is False
    *_, install, restore, hunt, save, upload = flow["jobs"]["hunt"]["steps"]
    assert install["env"] == {"MANYEYES_GIT_URL": url}
    assert shlex.split(hunt["run"])[3:] == [".", "acme/shop", "--exclude", "a b", "--channels", "./channels.json"]
    assert hunt["env"]["ONE_KEY"] == "${{ secrets.ONE_KEY }}"
    assert restore["with"]["path"] == save["with"]["path"] and hunt["env"]["MANYEYES_HOME"] in save["with"]["path"]
    assert save["if"] == upload["if"] == "always()"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("at",), "choose from"),
        (("cron", "--at", "24:00"), "time of day"),
        (("cron", "--since", "soon"), "--since"),
        (("cron", "--only", "nobody"), "nobody"),
        (("cron", "./missing"), "missing"),
        (("systemd", "--exclude", "a\nb"), "line break"),
        (("actions", "--out", "../elsewhere"), "will not exist on the runner"),
        (("actions", "--exclude", "${{ x }}"), "evaluate"),
        (("actions", "--install-from", "https://me:" + "pw9@example.com/a/b"), "without credentials"),
    ],
)
def test_what_would_fail_tomorrow_is_refused_today(rig, args, cause):
    ran = rig.run("hunt", "schedule", *args)
    assert (ran.code, ran.stdout) == (2, "") and cause in ran.stderr


def validate(rig, tool, *args):
    if not (program := shutil.which(tool, path=TOOLS)):
        pytest.skip(f"{tool} is not installed")
    ran = rig.execute(program, *args, env={"PATH": str(Path(program).parent)})
    assert (ran.code, ran.output) == (0, "")


@pytest.mark.slow
def test_systemd_accepts_the_units(rig):
    _, *parts = re.split(r"(?m)^# ~/.config/systemd/user/(\S+)\n", schedule(rig, "systemd", "--out", AWKWARD))
    units = [str(rig.write(name, text)) for name, text in zip(parts[::2], parts[1::2], strict=True)]
    assert len(units) == 2
    validate(rig, "systemd-analyze", "verify", *units)


@pytest.mark.slow
@pytest.mark.parametrize("args", [(), ("--exclude", AWKWARD, "--out", "my reports", "--install-from", "git@a.io:b/c")])
def test_actionlint_accepts_the_workflow(rig, args):
    validate(rig, "actionlint", str(rig.write("hunt.yml", schedule(rig, "actions", *args))))
