"""No money is spent by surprise, or twice."""

from collections import Counter

from manyeyes.core.lookup import Json
from manyeyes.health.checks.base import Expectations, called, codes, expect
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import GOOD_REVIEW, ReceivedRequest, ScriptedReply, failure


def fallbacks_and_quota(rig: Rig) -> Expectations:
    rig.vendor.script("spent", failure("quota"))
    rig.vendor.script("busy", failure("server"))
    rig.vendor.script("silent", "")
    rig.vendor.script("cut", ScriptedReply("### [high] The name goes", stop="cut"))
    first_routes = {
        "well": rig.api("well"),
        "spent": rig.api("spent", quota_group="daily"),
        "busy": rig.api("busy"),
        "silent": rig.api("silent"),
        "cut": _paid(rig, "cut"),
    }
    twins = {}
    for name, channel in first_routes.items():
        twin = f"{name}-twin"
        channel["fallback"] = [twin]
        twins[twin] = _paid(rig, twin)
    rig.channels(**first_routes, **twins)

    ran = rig.run("review", "users.py", "--max-cost", "5")
    plan, _, _ = ran.output.partition("Cost:")
    twins_shown = all(f"{twin}, PAID" in plan for twin in twins)
    yield expect("the plan shows each paid fallback beforehand", twins_shown)

    calls = Counter(called(rig))
    silent_branch = rig.diagnostics()["channels"]["silent"]["free_inround"]
    yield expect("a paid twin stays idle while its free route answers", calls["well-twin"] == 0)
    yield expect("a used-up allowance falls back at once", calls["spent"] == 1, calls["spent-twin"] == 1)
    yield expect("a server error is retried once, then falls back", calls["busy"] == 2, calls["busy-twin"] == 1)
    yield expect("silence buys nothing", calls["silent-twin"] == 0, silent_branch == "silence")
    yield expect("a paid answer that was cut off is not bought again", calls["cut"] == 1, calls["cut-twin"] == 0)

    log = rig.log()
    yield expect("the report says who answered for whom", "spent-twin (for spent)" in rig.report())
    yield expect("the log has the branch and the quota record", "in-round:" in log, "QUOTA:" in log)

    ran = rig.run("review", "users.py", "--dry-run")
    actions = {row["channel"]: row["action"] for row in rig.diagnostics()["plan"]}
    says_why = "refused earlier today" in ran.output
    yield expect("the next plan skips the used-up group", actions["spent"] == "skip", says_why)


def budget_and_resume(rig: Rig) -> Expectations:
    rig.vendor.script("*", _write_to_the_cap)
    rig.vendor.script("late", failure("auth"), GOOD_REVIEW)
    rig.channels(
        a=_paid(rig, "a"),
        b=_paid(rig, "b"),
        late=rig.api("late"),
        dear=rig.api("dear", billing="paid"),
    )

    ran = rig.run("review", "users.py", "--max-cost", "0.01")
    yield expect("a plan over --max-cost is refused", ran.code == 3, "over_budget" in ran.output, not called(rig))

    ran = rig.run("review", "users.py", "--max-cost", "0.2")
    yield expect("output caps are lowered to fit", ran.code == 0, "Output caps are lowered" in ran.output)
    cost = rig.result()["cost_usd"]
    yield expect("the budget holds when every model writes to its cap", 0.1 < cost <= 0.2)
    yield expect("a paid channel with no price does not run unnamed", "dear" not in called(rig))

    first_round = rig.round()
    rig.write("users.py", "edited_since = True\n")
    ran = rig.run("resume")
    prompts = {request.text for request in rig.vendor.calls("late")}
    yield expect("resume calls only the reviewer that failed", called(rig) == ["a", "b", "late", "late"])
    yield expect("resume sends the same material", len(prompts) == 1)

    has_problems = any(codes(rig).values())
    kept_material = list(rig.home.rglob("material.json"))
    yield expect("resume completes the same round", ran.code == 0, rig.round() == first_round, not has_problems)
    yield expect("a complete round leaves no material in the home folder", not kept_material)


def _write_to_the_cap(request: ReceivedRequest) -> ScriptedReply:
    cap = request.body["max_tokens"]
    return ScriptedReply(usage=(900, cap))


def _paid(rig: Rig, model: str) -> Json:
    return rig.api(model, billing="paid", price={"input": 1, "output": 10})


SCENARIOS = [fallbacks_and_quota, budget_and_resume]
