"""The material, the answers and the panel that the golden tests of a round share."""

from manyeyes.testing.standin import ScriptedReply, failure

# Keys whose values are times, paths, or prose that may be reworded.
TIMES = ("at", "started_at", "seconds", "median_seconds")
PROSE = ("detail", "likely_cause", "suggested_fix", "notes", "warnings")
VARYING = (*TIMES, *PROSE, "folder", "root", "subject")

SHOP = """\
def find_user(db, name):
    return db.execute("SELECT * FROM users WHERE name = '" + name + "'")


def average(prices):
    return sum(prices) / len(prices)
"""

INJECTION = """\
### [{severity}] The name goes into the SQL text
Where: shop.py:2
Quote: db.execute("SELECT * FROM users WHERE name = '" + name + "'")
Why: A name with a quote in it changes the query.
Fix: Pass the name as a parameter.
"""
EMPTY_LIST = """\
### [medium] An empty list divides by zero
Where: shop.py:6
Quote: sum(prices) / len(prices)
Why: An empty basket raises ZeroDivisionError.
Fix: Return zero for an empty list.
"""
NO_TESTS = """\
### [low] Nothing tests this module
Why: A later change could break it unseen.
Fix: Add tests.
"""
UPHELD = "Claim 1: upheld. The code shows it.\n\nREVIEW-COMPLETE\n"
PRICE = {"input": 2, "output": 10}


def answer(*findings, unasked="Nothing."):
    return "\n".join([*findings, f"## UNASKED\n{unasked}\n\nREVIEW-COMPLETE\n"])


def seat_the_panel(rig):
    """Two reviewers who agree on one finding of three, and one whose allowance is used up."""
    rig.write("shop.py", SHOP)
    rig.channels(
        alpha=rig.api("alpha", billing="paid", price=PRICE),
        beta=rig.api("beta", "anthropic"),
        spent=rig.api("spent", quota_group="daily"),
    )
    rig.vendor.script("alpha", answer(INJECTION.format(severity="critical"), EMPTY_LIST, unasked="Who calls this?"))
    rig.vendor.script("beta", ScriptedReply(answer(INJECTION.format(severity="high"), NO_TESTS), usage=(120, 60)))
    rig.vendor.script("spent", failure("quota"))


def printed(ran):
    """What a script sees of a command that was run with --json."""
    return {"exit": ran.code, "json": ran.json}
