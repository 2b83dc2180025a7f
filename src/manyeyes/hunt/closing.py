"""A hunt's end. The report is written and the post is in the outbox before any pull is closed."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.wording import columns, count, shorten
from manyeyes.drivers.http import Http
from manyeyes.hunt import slack
from manyeyes.hunt.ledger import Ledger, heartbeat
from manyeyes.hunt.report import failures, headline, render_report
from manyeyes.hunt.result import Tally, hunt_result
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console

TOP = 10


@dataclass
class Closing:
    out: Path
    dry_run: bool
    webhook: str = ""
    mentions: Sequence[str] = ()
    queue_fixes: bool = False
    posts_now: bool = True


async def close_hunt(tally: Tally, ledgers: Sequence[Ledger], closing: Closing, console: Console) -> Json:
    if not closing.webhook:
        tally.warnings.append("SLACK_WEBHOOK_URL is not set, so nothing is posted")
    if closing.dry_run:
        return _dry_run(tally, console)
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(tally.started_at))
    stem = closing.out / f"hunt-{stamp}-{int(tally.started_at * 1000) % 1000:03}"
    result = _publish(tally, stem, console)
    if closing.webhook and (problem := await _notify(result, closing, console)):
        tally.fail("slack", problem)
        result = _publish(tally, stem, console)
    try:
        for ledger in ledgers if result["report"] else ():
            if done := {pull["id"] for pull in tally.pulls if pull["done"] and pull["target"] == ledger.target.name}:
                ledger.close(done)
        lanes = [lane["channel"] for lane in tally.lanes]
        targets = sorted(ledger.target.name for ledger in ledgers)
        ending = {"ended_at": time.time(), "status": result["status"], "report": result["report"]}
        heartbeat().write({"started_at": tally.started_at, "targets": targets, "lanes": lanes, **ending})
    except OSError as error:
        tally.fail(
            "setup", Problem("disk", f"the hunt's state cannot be written: {error}", fix="Check the home folder.")
        )
        result = _publish(tally, stem, console)
    _summarise(result, console)
    return result


def _publish(tally: Tally, stem: Path, console: Console) -> Json:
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


async def _notify(result: Json, closing: Closing, console: Console) -> Problem | None:
    http = Http()
    try:
        slack.hold(slack.slack_text(result, closing.mentions, console.redactor))
        return await slack.flush(http, closing.webhook) if closing.posts_now else None
    except OSError as error:
        return Problem("disk", f"the outbox cannot be used: {error}", fix="Check the home folder.")
    finally:
        await http.close()


def _dry_run(tally: Tally, console: Console) -> Json:
    result: Json = hunt_result(tally) | {"dry_run": True, "report": None}
    for row in columns(
        [(pr["pr"], shorten(console.redactor.shareable(pr["title"]), 70)) for pr in result["prs"][:TOP]]
    ):
        console.show(row)
    _problems(result, console)
    console.say(f"Dry run: nothing was sent. A hunt would review {count(result['discovered'], 'PR')}.", "bold")
    return result if result["problems"] else result | {"status": "dry_run" if result["discovered"] else "no_prs"}


def _summarise(result: Json, console: Console) -> None:
    console.say(f"\n{headline(result)}", "bold red" if result["status"] in ("failed", "partial") else "bold")
    for row in columns(
        [(each["severity"], each["pr"], shorten(each["title"], 80)) for each in result["findings"][:TOP]]
    ):
        console.show(row)
    _problems(result, console)
    if result["report"]:
        console.say(f"Report: {result['report']}")


def _problems(result: Json, console: Console) -> None:
    for line, problem in zip(failures(result), result["problems"], strict=True):
        console.say(line, "red")
        console.say(f"  Fix:   {problem['suggested_fix']}")
    for warning in result["warnings"]:
        console.say(f"Note: {warning}")
