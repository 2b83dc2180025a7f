"""`hunt schedule`: checks today what the job would stumble over tomorrow, and prints its definition."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

from manyeyes.channels.plan import make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.launcher import launcher
from manyeyes.core.places import expand
from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.wording import printable
from manyeyes.engine.context import load_context
from manyeyes.hunt.discovery import Target, parse_since, parse_target
from manyeyes.hunt.ledger import heartbeat, hunt_home
from manyeyes.hunt.schedule import actions, local
from manyeyes.hunt.schedule.environment import job_environment
from manyeyes.record.console import Console
from manyeyes.workspace.git import Git

_LOCAL = {"cron": local.cron, "systemd": local.systemd, "launchd": local.launchd}

Flag = tuple[str, str | Path | None]  # None for a switch


class ScheduleOptions(NamedTuple):
    scheduler: str
    targets: Sequence[str]
    at: str
    flags: Sequence[Flag]
    selection: Selection
    install_from: str | None


async def definition(order: ScheduleOptions, console: Console) -> str:
    when, given = _time_of_day(order.at), dict(order.flags)
    parse_since(str(given.get("--since", "2d")), datetime.now().timestamp())
    context = load_context(Path(str(given["--channels"])) if "--channels" in given else None, console)
    plan = make_plan(context.registry, order.selection, context.machine)
    targets = await _targets(order.targets)
    root = await _current_repository() if order.scheduler == "actions" else None

    def place(path: Path) -> str:
        return _in_checkout(path, root) if order.scheduler == "actions" else str(path.expanduser().absolute())

    words = ["hunt", "run", *(place(Path(target.name)) if target.local else target.name for target in targets)]
    for name, value in order.flags:
        is_file = isinstance(value, Path) or (name == "--system" and expand(str(value)).is_file())
        words += [name] if value is None else [name, place(Path(value)) if is_file else str(value)]
    if any(console.redactor.deliverable(word) != word for word in words):
        raise bad_input("an argument holds a secret, which a definition must not", "Keys belong in keys.env.")
    _refuse_controls(words)
    if order.scheduler == "actions":
        out = place(Path(str(given["--out"]))).removeprefix("./") if "--out" in given else None
        return actions.workflow(context, plan, words, out, when, await actions.install_source(order.install_from))
    env, notes = job_environment(context)
    _refuse_controls([*env.values(), *launcher()])
    if not plan.seats:
        notes.append("No reviewer can start here, so the hunt would fail. `manyeyes doctor` says what is missing.")
    return _LOCAL[order.scheduler](
        local.ScheduledJob([*launcher(), *words], env, when, hunt_home() / "hunt.log", notes)
    )


def _time_of_day(text: str) -> time:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())):
        raise bad_input(f"--at {text} is not a time of day", "Write it like 09:00 or 23:30.")
    return time(int(found[1]), int(found[2]))


async def _targets(given: Sequence[str]) -> list[Target]:
    try:
        names = given or heartbeat().read().get("targets")
    except OSError as error:
        raise bad_input(f"the last hunt's targets cannot be read: {error}", "Name the targets.") from None
    if not names:
        if not (root := await _current_repository()):
            raise bad_input("no hunt has run, and this folder is no repository", "Name a target: owner/repo or a path.")
        names = [str(root)]
    targets = list(dict.fromkeys(map(parse_target, names)))
    for target in targets:
        if target.local:
            await Git(Path(target.name)).top()
    return targets


async def _current_repository() -> Path | None:
    try:
        return await Git(Path.cwd()).top()
    except StopError:
        return None


def _in_checkout(path: Path, root: Path | None) -> str:
    full, root = path.expanduser().resolve(), root or Path.cwd()
    if not full.is_relative_to(root):
        fix = "Run this in the repository that gets the workflow, keep files inside it, and name others as owner/repo."
        raise bad_input(f"{path} will not exist on the runner", fix)
    return "." if full == root else f"./{full.relative_to(root).as_posix()}"


def _refuse_controls(words: Iterable[str]) -> None:
    for word in words:
        if "\n" in word or printable(word) != word:
            raise bad_input(f"{word!r} holds a line break or a control character", "No scheduler can carry it.")
