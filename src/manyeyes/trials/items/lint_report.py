"""`trial lint`: the repairs, the table and the remarks."""

from collections.abc import Sequence

from msgspec import Struct

from manyeyes.core.wording import columns, count, shorten
from manyeyes.record.console import Console
from manyeyes.trials.items.dead_globs import DeadGlob, apply_repair
from manyeyes.trials.items.harness import Item, live_item, read_candidate, read_harness
from manyeyes.trials.items.item import describe
from manyeyes.trials.items.lint import Survey, lint, survey
from manyeyes.trials.items.lint_checks import LintRemark
from manyeyes.trials.journal import note
from manyeyes.trials.store import TrialStore

_TRIGGER_WIDTH = 70


class ItemRow(Struct, frozen=True, kw_only=True):
    """One row of the table."""

    name: str
    kind: str
    candidate: bool
    tier: str
    status: str  # ok, warning, error or DEAD
    always_on: int
    trigger: str
    globs: tuple[str, ...]


class LintReport(Struct, frozen=True, kw_only=True):
    """What `trial lint --json` prints."""

    schema: int = 1
    items: list[ItemRow]
    always_on: int  # characters
    budget: int
    errors: list[str]
    warnings: list[str]
    repaired: list[DeadGlob]
    dead_globs: list[DeadGlob]


async def report(
    store: TrialStore, console: Console, name: str | None, replaces: Sequence[str], *, fix: bool
) -> LintReport:
    """Lints the live items and the candidate of that name, shows the result, and returns it for `--json`."""
    candidate = None
    if name:
        candidate = read_candidate(store, name)
    for replaced in replaces:
        live_item(read_harness(store), replaced)  # raises if there is no such item
    repaired = []
    if fix:
        repaired = await _repair_dead_globs(store, console)

    found = await survey(store)
    remarks = await lint(store, found, candidate, replaces)
    rows = [_row(item, found, remarks, is_candidate=False) for item in found.items]
    if candidate:
        rows.append(_row(candidate, found, remarks, is_candidate=True))
    errors = [str(remark) for remark in remarks if remark.level == "error"]
    warnings = [str(remark) for remark in remarks if remark.level == "warning"]
    budget = store.config.always_on_budget

    _show_table(console, rows)
    for remark in remarks:
        colour = "red" if remark.level == "error" else "yellow"
        console.say(f"{remark.level}: {remark}", colour)
    size = f"Always on: {found.always_on:,} of {budget:,} characters, CLAUDE.md included."
    totals = f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}."
    console.say(f"{size} {totals}", "bold")

    return LintReport(
        items=rows,
        always_on=found.always_on,
        budget=budget,
        errors=errors,
        warnings=warnings,
        repaired=repaired,
        dead_globs=found.dead,
    )


async def _repair_dead_globs(store: TrialStore, console: Console) -> list[DeadGlob]:
    """Rewrites the globs that have a repair, and returns those for which that worked."""
    found = await survey(store)
    repaired = []
    for dead in found.dead:
        if not dead.repair:
            continue
        if apply_repair(store, dead):
            text = f"Repaired {dead.item}: {dead.glob} -> {dead.repair}, renamed in commit {dead.commit}."
            note(store, text)
            console.say(text)
            repaired.append(dead)
        else:
            console.say(f"Not repaired: write {dead.repair} for {dead.glob} in {dead.file} yourself.")
    return repaired


def _row(item: Item, found: Survey, remarks: Sequence[LintRemark], *, is_candidate: bool) -> ItemRow:
    levels = {remark.level for remark in remarks if remark.subject == item.name}
    if "error" in levels:
        status = "error"
    elif not is_candidate and found.cannot_load(item):
        status = "DEAD"
    elif "warning" in levels:
        status = "warning"
    else:
        status = "ok"

    description = describe(item)
    return ItemRow(
        name=item.name,
        kind=item.kind,
        candidate=is_candidate,
        tier=description.tier,
        status=status,
        always_on=description.always_on,
        trigger=description.trigger,
        globs=description.globs,
    )


def _show_table(console: Console, rows: Sequence[ItemRow]) -> None:
    if not rows:
        console.say("There are no skills or rules.")
        return
    table = [("item", "tier", "status", "always-on", "trigger")]
    for row in rows:
        name = row.name
        if row.candidate:
            name += " (candidate)"
        trigger = shorten(row.trigger, _TRIGGER_WIDTH)
        table.append((name, row.tier, row.status, f"{row.always_on:,}", trigger))
    console.say("\n".join(columns(table)))
