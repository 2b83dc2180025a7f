"""No money is spent by surprise, or twice."""

from manyeyes.core.lookup import Json
from manyeyes.health.checks.base import Claims, called, codes
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import GOOD_REVIEW, ScriptedReply, failure


def fallbacks_and_quota(rig: Rig) -> Claims:
    rig.vendor.script("spent", failure("quota"))
    rig.vendor.script("busy", failure("server"))
    rig.vendor.script("silent", "")
    rig.vendor.script("cut", ScriptedReply("### [high] The name goes", stop="cut"))
    heads = {name: rig.api(name, fallback=[f"{name}-twin"]) for name in ("well", "spent", "busy", "silent")}
    heads["spent"]["quota_group"] = "daily"
    heads["cut"] = _paid(rig, "cut") | {"fallback": ["cut-twin"]}
    rig.channels(**heads, **{f"{name}-twin": _paid(rig, f"{name}-twin") for name in heads})
    ran = rig.run("review", "users.py", "--max-cost", "5")
    calls, branches = called(rig), {name: row["free_inround"] for name, row in rig.diagnostics()["channels"].items()}
    plan = ran.output.partition("Cost:")[0]
    yield "the plan shows each paid fallback beforehand", all(f"{name}-twin, PAID" in plan for name in heads)
    yield "a paid twin stays idle while its free route answers", "well-twin" not in calls
    yield "a used-up allowance falls back at once", calls.count("spent") == calls.count("spent-twin") == 1
    yield "a server error is retried once, then falls back", (calls.count("busy"), calls.count("busy-twin")) == (2, 1)
    yield "silence buys nothing", "silent-twin" not in calls and branches["silent"] == "silence"
    yield "a paid answer that was cut off is not bought again", calls.count("cut") == 1 and "cut-twin" not in calls
    yield "the report says who answered for whom", "spent-twin (for spent)" in rig.report()
    yield "the log has the branch and the quota record", "in-round:" in rig.log() and "QUOTA:" in rig.log()
    ran = rig.run("review", "users.py", "--dry-run")
    actions = {row["channel"]: row["action"] for row in rig.diagnostics()["plan"]}
    yield "the next plan skips the used-up group", actions["spent"] == "skip" and "refused earlier today" in ran.output


def budget_and_resume(rig: Rig) -> Claims:
    rig.vendor.script("*", lambda request: ScriptedReply(usage=(900, request.body["max_tokens"])))
    rig.vendor.script("late", failure("auth"), GOOD_REVIEW)
    rig.channels(a=_paid(rig, "a"), b=_paid(rig, "b"), late=rig.api("late"), dear=rig.api("dear", billing="paid"))
    ran = rig.run("review", "users.py", "--max-cost", "0.01")
    yield "a plan over --max-cost is refused", ran.code == 3 and "over_budget" in ran.output and not called(rig)
    ran = rig.run("review", "users.py", "--max-cost", "0.2")
    yield "output caps are lowered to fit", ran.code == 0 and "Output caps are lowered" in ran.output
    yield "the budget holds when every model writes to its cap", 0.1 < rig.result()["cost_usd"] <= 0.2
    yield "a paid channel with no price does not run unnamed", "dear" not in called(rig)
    first = rig.round()
    rig.write("users.py", "edited_since = True\n")
    ran = rig.run("resume")
    yield "resume calls only the reviewer that failed", called(rig) == ["a", "b", "late", "late"]
    yield "resume sends the same material", len({request.text for request in rig.vendor.calls("late")}) == 1
    yield "resume completes the same round", ran.code == 0 and rig.round() == first and not any(codes(rig).values())
    yield "a complete round leaves no material in the home folder", not list(rig.home.rglob("material.json"))


def _paid(rig: Rig, model: str) -> Json:
    return rig.api(model, billing="paid", price={"input": 1, "output": 10})


SCENARIOS = [fallbacks_and_quota, budget_and_resume]
