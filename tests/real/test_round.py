"""One round with a real model, the real codex and the real claude."""

from manyeyes.testing.standin import GOOD_REVIEW, ScriptedReply

SHORT_PROMPT = "Review the code. Name each bug in one line."


def test_a_round_with_a_real_model_and_real_agent_clis(rig, vendor, programs):
    agents = {name: programs.agent(name) for name in ("codex", "claude")}
    rig.channels(smol=programs.ollama(max_tokens=60), **agents)
    vendor.script("*", ScriptedReply(reasoning="A private thought.", usage=(120, 45)))

    ran = rig.run("review", "users.py", "--system", rig.write("short.md", SHORT_PROMPT), "--json", seconds=300)

    assert ran.code == 0, ran.output
    channels = rig.diagnostics()["channels"]
    answers = {name: (rig.round() / "answers" / f"{name}.md").read_text() for name in channels}
    for name, channel in agents.items():
        (call,) = vendor.calls(channel["model"])
        assert SHORT_PROMPT in call.text
        assert "SELECT * FROM users" in call.text
        assert channels[name]["ok"]
        assert answers[name].strip() == GOOD_REVIEW.strip()

    # A model this small writes what it likes: only the verdict on its text can be checked.
    smol, text = channels["smol"], answers["smol"].strip()
    assert text
    assert smol["problem"] in (None, "truncated", "echo", "refused")
    assert smol["ok"] == (smol["problem"] is None)
    assert not smol["ok"] or "REVIEW-COMPLETE" in text.splitlines()[-1].upper()
    assert ran.json["reviews"]["seated"] == 3
    assert ran.json["reviews"]["valid"] == 2 + smol["ok"]
    assert ran.json["verdict"] == "findings"
    assert {"codex", "claude"} <= {source["channel"] for found in ran.json["findings"] for source in found["sources"]}
