"""A hunt's end. The report is written and the post is in the outbox before any pull is closed."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.stamps import compact_time
from manyeyes.core.wording import columns, count, shorten, some_of
from manyeyes.drivers.http import Http
from manyeyes.hunt import slack
from manyeyes.hunt.fixes import queue_fixes
from manyeyes.hunt.ledger import PullLedger, heartbeat, lanes_last_time, state_trouble
from manyeyes.hunt.report import failures, headline, render_report
from manyeyes.hunt.result import HuntTally, hunt_result
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console

TOP = 10


@dataclass
class HuntFinisher:
    out: Path
    dry_run: bool
    webhook: str = ""
    mentions: Sequence[str] = ()
    queue_fixes: bool = False
    posts_now: bool = True


async def close_hunt(tally: HuntTally, ledgers: Sequence[PullLedger], closing: HuntFinisher, console: Console) -> Json:
    if not closing.webhook:
        tally.warnings.append("SLACK_WEBHOOK_URL is not set, so nothing is posted")
    if closing.dry_run:
        return _dry_run(tally, console)
    stamp = compact_time(tally.started_at)
    stem = closing.out / f"hunt-{stamp}-{int(tally.started_at * 1000) % 1000:03}"
    all_queued = not closing.queue_fixes or queue_fixes(tally, console.redactor)
    result = _publish(tally, stem, console)
    post, known = "", len(tally.problems)
    try:
        if closing.webhook:
            post = slack.hold(slack.slack_text(result, closing.mentions, console.redactor))
        if result["report"] and all_queued:
            _close_pulls(tally, ledgers)
    except OSError as error:
        tally.fail("setup", state_trouble(error))
    if closing.webhook and closing.posts_now:
        await _notify(tally, post, result["report"], closing, console)
    if len(tally.problems) > known:
        result = _publish(tally, stem, console)
    try:
        beat(tally, ledgers, ended_at=time.time(), status=result["status"], report=result["report"])
    except OSError as error:
        tally.fail("setup", state_trouble(error))
        result = _publish(tally, stem, console)
    _summarise(result, console)
    return result


def beat(tally: HuntTally, ledgers: Sequence[PullLedger], **facts: object) -> None:
    """Raises OSError."""
    lanes = [lane["channel"] for lane in tally.lanes] or lanes_last_time(ledgers)
    targets = sorted(ledger.target.name for ledger in ledgers)
    heartbeat().write({"started_at": tally.started_at, "targets": targets, "lanes": lanes, **facts})


def _close_pulls(tally: HuntTally, ledgers: Sequence[PullLedger]) -> None:
    discovered = {target["target"] for target in tally.targets}
    for ledger in ledgers:
        if (name := ledger.target.name) in discovered:
            done = {pull["id"] for pull in tally.pulls if pull["done"] and pull["target"] == name}
            ledger.close(done, [lane["channel"] for lane in tally.lanes])


def _publish(tally: HuntTally, stem: Path, console: Console) -> Json:
    def current(report: str | None) -> Json:
        return dict(redact_json(hunt_result(tally) | {"report": report}, console.redactor.deliverable))

    result = current(str(stem.with_suffix(".md").absolute()))
    try:
        stem.parent.mkdir(parents=True, exist_ok=True)
        write_whole(stem.with_suffix(".json"), json.dumps(result, indent=1))
        write_whole(stem.with_suffix(".md"), render_report(result))
    except OSError as error:
        tally.fail("setup", Problem("disk", f"cannot write the report to {stem.parent}: {error.strerror}"))
        return current(None)
    return result


async def _notify(tally: HuntTally, post: str, report: str | None, closing: HuntFinisher, console: Console) -> None:
    """`post` is this hunt's text in the outbox; empty if the outbox could not be written."""

    def text() -> str:
        return slack.slack_text(hunt_result(tally) | {"report": report}, closing.mentions, console.redactor)

    http = Http()
    try:
        if post and text() != post:  # the pulls could not be closed
            post = slack.hold(text(), instead_of=post)
        if problem := await (slack.flush(http, closing.webhook) if post else slack.send(http, closing.webhook, text())):
            tally.fail("slack", problem)
            if post and problem.code != "bad_request":  # so that it says, when it lands, why it is late
                slack.hold(text(), instead_of=post)
    except OSError as error:
        tally.fail("slack", state_trouble(error))
    finally:
        await http.close()


def _dry_run(tally: HuntTally, console: Console) -> Json:
    result: Json = hunt_result(tally) | {"dry_run": True, "report": None}
    _list([(pr["pr"], shorten(console.redactor.shareable(pr["title"]), 70)) for pr in result["prs"]], console)
    _problems(result, console)
    would = f"review {count(result['discovered'], 'PR')}"
    console.say(
        f"Dry run: nothing was sent. A hunt would {'meet the problems above' if result['problems'] else would}.", "bold"
    )
    if not result["problems"]:
        return result | {"status": "dry_run" if result["discovered"] else "no_prs"}
    can_start = any(lane["preflight"] == "ok" for lane in result["lanes"])
    return result | {"status": "partial" if can_start and result["discovered"] else result["status"]}


def _summarise(result: Json, console: Console) -> None:
    console.say(f"\n{headline(result)}", "bold red" if result["status"] in ("failed", "partial") else "bold")
    _list([(each["severity"], each["pr"], shorten(each["title"], 80)) for each in result["findings"]], console)
    _problems(result, console)
    if result["queued"]:
        console.say(f"Fixes wait for you: {some_of(result['queued'])}. Read one with `manyeyes pipeline show ID`.")
    if result["report"]:
        console.say(f"Report: {result['report']}")


def _list(rows: Sequence[tuple[str, ...]], console: Console) -> None:
    for row in columns(rows[:TOP]):
        console.show(row)
    if len(rows) > TOP:
        console.show(f"  and {len(rows) - TOP} more")


def _problems(result: Json, console: Console) -> None:
    for line, problem in zip(failures(result), result["problems"], strict=True):
        console.say(line, "red")
        console.say(f"  Fix:   {problem['suggested_fix']}")
    for warning in result["warnings"]:
        console.say(f"Note: {warning}")
