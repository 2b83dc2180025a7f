"""What fired is read from the real claude, and what is said to have fired reached the model."""

import re

import pytest
from trial_repo import repo as repo

from manyeyes.testing.standin import ScriptedReply

BODY = "Always mend with care."
CANDIDATES = {
    "skill": ("SKILL.md", "name: careful\ndescription: Use when mending a file."),
    "gated skill": ("SKILL.md", 'name: careful\ndescription: Use when mending a file.\npaths: ["*.txt"]'),
    "rule": ("RULE.md", 'paths: ["*.txt"]'),
}


def model(request):
    """Reads the file, takes the skill if it is offered, and mends the file only if the candidate's text arrives."""
    text, file = request.text, re.search(r"/[\w/.-]+/sweep/\w+/repo", request.text)[0] + "/f1.txt"
    if "\tbroken" not in text:
        return ScriptedReply("", tool_calls=[("Read", {"file_path": file})])
    if BODY in text and "mended\n" not in text:
        return ScriptedReply("", tool_calls=[("Write", {"file_path": file, "content": "mended\n"})])
    if BODY not in text and "Use when mending a file." in text:
        return ScriptedReply("", tool_calls=[("Skill", {"skill": "careful"})])
    return ScriptedReply("Done.")


@pytest.mark.parametrize("kind", CANDIDATES)
@pytest.mark.slow
def test_a_candidate_reaches_the_model_and_is_seen_to_fire(rig, vendor, programs, repo, kind):
    rig.channels(claude=(agent := programs.agent("claude")))
    vendor.script(agent["model"], model)
    file, front_matter = CANDIDATES[kind]
    repo.candidate(text=f"---\n{front_matter}\n---\n{BODY}\n", file=file)
    repo.configure(k_screen=1)
    repo.task(1)

    ran = repo.sweep("screen")

    seen = {row["arm"]: (row["pass"], row["fired"], row["visible"]) for row in repo.rollouts()}
    assert seen == {"base": (False, [], []), "cand": (True, ["careful"], ["careful"])}, ran.output
    assert repo.score()["verdict"] == "CONFIRM"


@pytest.mark.slow
def test_a_rejected_login_gives_rerun(rig, vendor, programs, repo):
    rig.channels(claude=(agent := programs.agent("claude")))
    error = {"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}}
    vendor.script(agent["model"], ScriptedReply(status=401, body=error))
    repo.candidate()
    repo.task(1)

    assert repo.sweep("screen").code == 4

    score = repo.score()
    assert (score["verdict"], [problem["code"] for problem in score["problems"]]) == ("RERUN", ["auth"])
    assert "claude auth login" in score["next"]
