"""`trial lint`: the repairs, the table and the remarks."""

from collections.abc import Sequence

from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, count, shorten
from manyeyes.record.console import Console
from manyeyes.trials.items.dead_globs import apply_repair
from manyeyes.trials.items.harness import Item, live_item, read_candidate, read_harness
from manyeyes.trials.items.item import describe
from manyeyes.trials.items.lint import Survey, lint, survey
from manyeyes.trials.items.lint_checks import Remark
from manyeyes.trials.journal import note
from manyeyes.trials.store import TrialStore


async def report(store: TrialStore, console: Console, name: str | None, replaces: Sequence[str], *, fix: bool) -> Json:
    candidate = read_candidate(store, name) if name else None
    for replaced in replaces:
        live_item(read_harness(store), replaced)
    repairs = await _repair(store, console) if fix else []
    found = await survey(store)
    remarks = await lint(store, found, candidate, replaces)
    rows = [_row(item, found, remarks, live=item is not candidate) for item in [*found.items, candidate] if item]
    errors, warnings = ([str(each) for each in remarks if each.level == level] for level in ("error", "warning"))
    _show(console, rows, remarks)
    budget = store.config.always_on_budget
    console.say(
        f"Always on: {found.always_on:,} of {budget:,} characters, CLAUDE.md included. "
        f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}.",
        "bold",
    )
    return {
        **{"schema": 1, "items": rows, "always_on": found.always_on, "budget": budget},
        **{"errors": errors, "warnings": warnings, "repaired": repairs},
        "dead_globs": [dead._asdict() for dead in found.dead],
    }


async def _repair(store: TrialStore, console: Console) -> list[Json]:
    repairs = []
    for dead in (dead for dead in (await survey(store)).dead if dead.repair):
        if apply_repair(store, dead):
            text = f"Repaired {dead.item}: {dead.glob} -> {dead.repair}, renamed in commit {dead.commit}."
            note(store, text)
            repairs.append(dead._asdict())
            console.say(text)
        else:
            console.say(f"Not repaired: write {dead.repair} for {dead.glob} in {dead.file} yourself.")
    return repairs


def _row(item: Item, found: Survey, remarks: Sequence[Remark], *, live: bool) -> Json:
    facts = describe(item)
    level = next((remark.level for remark in remarks if remark.subject == item.name), "ok")
    is_dead = live and level != "error" and found.cannot_load(item)
    return {
        **{"name": item.name, "kind": item.kind, "candidate": not live, "tier": facts.tier},
        **{"status": "DEAD" if is_dead else level, "always_on": facts.always_on},
        **{"trigger": facts.trigger, "globs": facts.globs},
    }


def _show(console: Console, rows: Sequence[Json], remarks: Sequence[Remark]) -> None:
    table = [("item", "tier", "status", "always-on", "trigger")]
    for row in rows:
        name = row["name"] + " (candidate)" * row["candidate"]
        table.append((name, row["tier"], row["status"], f"{row['always_on']:,}", shorten(row["trigger"], 70)))
    console.say("\n".join(columns(table)) if rows else "There are no skills or rules.")
    for remark in remarks:
        console.say(f"{remark.level}: {remark}", "red" if remark.level == "error" else "yellow")
