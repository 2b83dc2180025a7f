"""`hunt run`: discovery, preflight, the sweep, and a report whatever became of them."""

import asyncio
import contextlib
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from manyeyes.channels.cost import fit_budget
from manyeyes.channels.describe import plan_lines
from manyeyes.channels.keys import Keys
from manyeyes.channels.plan import Plan
from manyeyes.core.fields import Amount, Flag, Texts, Whole, read_fields
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.stamps import iso
from manyeyes.core.wording import count
from manyeyes.engine.context import SERVICE_KEYS, Context, hold_keys, load_context
from manyeyes.engine.engine import open_engine
from manyeyes.forges.github.client import GitHub, api_url_in
from manyeyes.hunt import rows
from manyeyes.hunt.discovery import discover, parse_since, parse_target
from manyeyes.hunt.finisher import HuntFinisher, beat, close_hunt
from manyeyes.hunt.lanes import choose_lanes
from manyeyes.hunt.ledger import PullLedger, hunt_home, lanes_last_time, state_trouble
from manyeyes.hunt.result import HuntTally
from manyeyes.hunt.sweep import PullSweep
from manyeyes.record.console import Console
from manyeyes.record.run_log import record_crash
from manyeyes.review.options import Options
from manyeyes.review.prompts.instructions import load_instructions
from manyeyes.state.locks import BusyError, exclusive

TYPICAL_TOKENS = 6_000  # of a pull request, for the estimate that comes before any diff is fetched


@dataclass(frozen=True)
class HuntSettings:
    """The `hunt` section of settings.yaml."""

    mention: Texts = ()
    lanes: Whole | None = None
    rate_limit_wait: Amount = 30
    queue_fixes: Flag = False


@dataclass(frozen=True)
class HuntOptions:
    targets: Sequence[str]
    since: str
    round_options: Options
    lanes: int | None = None
    exclude: Sequence[str] = ()
    queue_fixes: bool = False


async def run_hunt(request: HuntOptions, console: Console) -> tuple[Json, Exit]:
    now = time.time()
    tally = HuntTally(now, parse_since(request.since, now))
    ledgers = list({ledger.folder: ledger for ledger in map(PullLedger, map(parse_target, request.targets))}.values())
    closing = HuntFinisher(request.round_options.out or hunt_home() / "reports", request.round_options.dry_run)
    closing.webhook = _webhook(console)
    code = None
    with contextlib.ExitStack() as locks:
        try:
            for ledger in ledgers:
                locks.enter_context(exclusive(ledger.folder / "lock"))
            _begin(ledgers, tally, save=not closing.dry_run)
            await _hunt(request, ledgers, tally, closing, console)
        except BusyError:
            detail, fix = f"another hunt of {ledger.target.label} is running", "Run this one once it has ended."
            raise StopError(Exit.REFUSED, Problem("bad_input", detail, fix=fix)) from None
        except StopError as stop:
            tally.fail("setup", *stop.problems)
            code = Exit.USAGE if stop.exit_code == Exit.USAGE else None
        except OSError as error:
            tally.fail("setup", state_trouble(error))
        except asyncio.CancelledError:
            cancelled = Problem("cancelled", "it was interrupted", fix="Run it again; nothing is bought twice.")
            tally.fail("setup", cancelled)
            code, closing.posts_now = Exit.INTERRUPTED, False
        except Exception as error:
            tally.fail("setup", record_crash(error, console))
            code = Exit.CRASH
        result = await close_hunt(tally, ledgers, closing, console)
    return result, code or (Exit.INCONCLUSIVE if result["status"] in ("partial", "failed") else Exit.DONE)


def _webhook(console: Console) -> str:
    """Read before the settings, so that a fault in those is posted too."""
    try:
        keys = hold_keys(console)
    except StopError:  # loading the context reports it
        keys = Keys(os.environ)
        console.redactor.held |= keys.held(SERVICE_KEYS)
    return keys.get("SLACK_WEBHOOK_URL")


def _begin(ledgers: list[PullLedger], tally: HuntTally, *, save: bool) -> None:
    for ledger in ledgers:
        ledger.load()
        ledger.note_attempt(tally.since)
        if save:
            ledger.save()
    if save:
        beat(tally, ledgers, pid=os.getpid())


async def _hunt(
    request: HuntOptions, ledgers: list[PullLedger], tally: HuntTally, closing: HuntFinisher, console: Console
) -> None:
    context = load_context(request.round_options.channels, console)
    where = f"{context.settings.path}: hunt"
    settings = HuntSettings(**read_fields(context.settings.section("hunt"), HuntSettings, where))
    closing.mentions = settings.mention
    closing.queue_fixes = request.queue_fixes or settings.queue_fixes
    options = replace(
        request.round_options.with_settings(context.settings), system=request.round_options.system or "code"
    )
    load_instructions(options.system or "", "", options.marker, ask=False)  # a bad preset is no fault of each diff
    async with open_engine(context, options.max_cost) as engine:
        github = GitHub(
            engine.http,
            api_url_in(context.machine.environ),
            context.github_token,
            max_wait=settings.rate_limit_wait,
        )
        for ledger in ledgers:
            await _discover(ledger, github, tally, console, save=not options.dry_run)
        jobs = [(ledger, pull) for ledger in ledgers for pull in ledger.open]
        tally.pulls = [rows.left(ledger.target, pull, "not reached") for ledger, pull in jobs]
        lanes = await choose_lanes(
            context, engine, options.selection, request.lanes or settings.lanes, lanes_last_time(ledgers)
        )
        tally.lanes = lanes.rows
        tally.fail("preflight", *lanes.problems)
        _show_plan(context, lanes.plan, len(jobs), options.limit)
        if options.dry_run:
            return
        options = replace(
            options,
            fail_on=None,
            policy=options.policy._replace(mask_secrets=True),
            min_reviews=options.required(len(lanes.rows)),
            out=closing.out / "rounds",
        )
        sweep = PullSweep(context, engine, github, options, lanes.plan, request.exclude)
        try:
            await sweep.run(jobs)
        finally:
            tally.pulls = list(sweep.rows.values())
            tally.cost_usd = engine.ledger.spent.usd


async def _discover(ledger: PullLedger, github: GitHub, tally: HuntTally, console: Console, *, save: bool) -> None:
    target = ledger.target
    since = ledger.window_start(tally.since)
    row: Json = {"target": target.name, "since": iso(since), "merged": None, "error": None}
    tally.targets.append(row)
    try:
        found = await discover(target, since, github, ledger.head)
    except StopError as stop:
        row["error"] = stop.problems[0].code
        tally.fail("discovery", *stop.problems, target=target.name)
    else:
        row["merged"] = len(found.pulls)
        pulls = [pull._replace(title=console.redactor.deliverable(pull.title)) for pull in found.pulls]
        ledger.note_discovery(found._replace(pulls=pulls), since, tally.started_at)
        console.say(f"{target.label}: {len(found.pulls)} merged since {iso(since)}, {len(ledger.open)} to review")
        if save:
            ledger.save()


def _show_plan(context: Context, plan: Plan, pulls: int, limit: float) -> None:
    if pulls:
        _, estimate = fit_budget(plan, {seat.channel.name: [TYPICAL_TOKENS] * pulls for seat in plan.seats}, limit)
        estimate = estimate._replace(ceiling=limit if estimate.ceiling else 0, lowered_to=None)
        whole = {name: [0] for name in plan.startable}  # so that the pulls are not shown as parts of one review
        context.console.say("\n".join(plan_lines(plan, estimate, context.registry, whole)))
        if estimate.likely:
            context.console.say(
                f"  That is for {count(pulls, 'PR')} of usual size. Any beyond the budget wait for the next hunt."
            )
