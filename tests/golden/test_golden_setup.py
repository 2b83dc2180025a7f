"""What a script sees of the commands that look after an installation."""

from golden.recorded import assert_as_released
from golden.sample_round import VARYING, printed, seat_the_panel


def test_channels(rig):
    seat_the_panel(rig)
    assert_as_released("channels", printed(rig.run("channels", "--json")), VARYING)


def test_doctor(rig):
    seat_the_panel(rig)
    ran = rig.run("doctor", "--ping", "--json")
    assert_as_released("doctor", printed(ran), (*VARYING, "manyeyes", "python", "os", "next", "ping"))
    assert [ran.json["ping"][name][0] for name in ("alpha", "spent")] == ["pass", "FAIL"]


def test_skill(rig):
    ran = rig.run("skill", "install", "claude", "--json")
    assert_as_released("skill", printed(ran), varying=["path"])
    assert (rig.home / ".claude/skills/manyeyes/SKILL.md").is_file()
