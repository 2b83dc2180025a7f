from datetime import UTC, datetime

from made_transcripts import attached, called, said, write_session
from trial_repo import repo as repo

from manyeyes.trials.config import TrialConfig
from manyeyes.trials.sessions.transcripts import user_turns
from manyeyes.trials.store import TrialStore


def test_usage_counts_this_repositorys_recent_sessions(repo):
    rig, use = repo.rig, called("Skill", skill="careful")
    repo.tasks(2)
    repo.live_skill()
    repo.live_skill("by-hand", "---\ndescription: x\ndisable-model-invocation: true\n---\n")
    rule = rig.write(".claude/rules/first.md", "---\npaths: f1.txt\n---\nx")
    reads = [called("Read", file_path=str(rig.work / name)) for name in ("api/a.py", "api/b.py", "f1.txt")]
    write_session(rig, "a", use, use, *reads, attached("nested_memory", path=str(rule)))
    write_session(rig, "fork", use | {"uuid": "a-0"}, said("Go on."))
    write_session(rig, "below", said("<command-name>/careful</command-name>"), folder=rig.work / "api")
    write_session(rig, "old", use, days_ago=31)
    write_session(rig, "neighbour", use, folder=f"{rig.work}-copy")

    found = repo.trial("usage", "--json").json

    today = datetime.now(UTC).date().isoformat()
    assert found["sessions"] == 3
    assert {name: list(facts.values()) for name, facts in found["items"].items()} == {
        "careful": ["always", 2, 3, today, "api", ["001", "002"]],
        "first": ["rule", 1, 1, today, ".", ["001"]],
        "by-hand": ["manual", 0, 0, None, None, []],
    }
    assert repo.trial("usage", "--json", "--days", "40").json["items"]["careful"]["uses"] == 4
    assert "Disuse is no reason" in repo.trial("usage").stdout


def test_without_transcripts_use_is_unknown(repo):
    repo.live_skill()

    assert "Use is unknown" in repo.trial("usage").stdout


def test_user_turns_hold_only_what_was_typed(rig, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(rig.home / ".claude"))
    write_session(rig, "earlier", said("Fix the <b>tax</b>."), days_ago=1)
    write_session(
        rig,
        "a",
        said([{"type": "text", "text": "<ide_selection>SOURCE</ide_selection>"}, {"type": "text", "text": "Cents!"}]),
        said([{"type": "tool_result", "content": "SOURCE"}]),
        said("<bash-stdout>OUTPUT</bash-stdout>"),
        said("<local-command-stdout>OUTPUT"),
        said("[Request interrupted by user]"),
        *(said("AGENT", **{mark: True}) for mark in ("isMeta", "isSidechain", "isCompactSummary")),
        said("<command-name>/tidy</command-name>\n<command-args>the api</command-args>"),
        said(7),
        said("Undated.", timestamp="never"),
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "AGENT"}]}},
    )

    assert user_turns(TrialStore(rig.work, TrialConfig()), 7) == ["Fix the <b>tax</b>.", "Cents!", "the api"]
