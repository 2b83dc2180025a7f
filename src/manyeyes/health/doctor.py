"""What this machine has, what is broken, and the command to run next."""

import asyncio
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from manyeyes.agents import AGENTS, embedded
from manyeyes.channels.keys import Keys
from manyeyes.channels.machine import Machine
from manyeyes.channels.plan import make_plan
from manyeyes.channels.registry import load_registry
from manyeyes.channels.selection import Selection
from manyeyes.channels.settings import Settings
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.places import home
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import columns
from manyeyes.drivers.signals import run_interruptible
from manyeyes.engine.child_env import child_env
from manyeyes.engine.context import Context, load_context
from manyeyes.engine.engine import open_engine
from manyeyes.engine.probe import probe
from manyeyes.health.agy import agy_checks, fix_agy
from manyeyes.health.checkout import INSTALL, missing_dependencies
from manyeyes.health.windows import windows_checks
from manyeyes.record.console import Console
from manyeyes.workspace.claude_commands import outdated_rows


@dataclass
class DoctorReport:
    facts: Json = field(default_factory=dict)
    sections: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def add(self, title: str, rows: Sequence[tuple[str, ...]], problems: Sequence[Problem]) -> None:
        if rows:
            self.sections[title], self.facts[title.lower()] = list(rows), {row[0]: row[1:] for row in rows}
        self.problems += problems


class DoctorOptions(NamedTuple):
    """What the user asked of the doctor."""

    channels: Path | None = None
    selection: Selection = Selection()
    max_cost: float | None = None
    online: bool = False
    ping: bool = False
    fix: str | None = None


def doctor(console: Console, visit: DoctorOptions, *, as_json: bool = False) -> int:
    checkup, missing = DoctorReport(), missing_dependencies()
    if missing:
        detail = f"{sys.executable} lacks {', '.join(missing)}, so manyeyes is not installed for it"
        checkup.problems.append(Problem("no_binary", detail, fix=f"In the manyeyes folder, run: {INSTALL}"))
    context = _context(visit.channels, console, checkup)
    selection = visit.selection.with_settings(context.settings)
    checkup.facts = context.environment()
    if visit.fix:
        console.say(fix_agy(context))
    run_interruptible(_check_agents(context, checkup))
    _check_keys(context, checkup)
    checkup.add("Commands", outdated_rows(Path.cwd()), [])
    ready = _check_panel(context, selection, checkup)
    if (visit.online or visit.ping) and not any(problem.code.startswith("bad_") for problem in checkup.problems):
        run_interruptible(_reach_out(context, visit._replace(selection=selection), checkup))
    step = INSTALL if missing else _next_step(context, checkup, ready)
    healthy = not checkup.problems
    if as_json:
        problems = [problem.as_json() for problem in checkup.problems]
        console.print_json(
            {"schema": 1, "ok": healthy, "problems": problems, **checkup.facts, "panel": ready, "next": step}
        )
    else:
        _show(checkup, step, console)
    return Exit.DONE if healthy else Exit.FAILED


def _context(channels: Path | None, console: Console, checkup: DoctorReport) -> Context:
    try:
        return load_context(channels, console)
    except StopError as stop:
        checkup.problems += stop.problems
    except ImportError:  # settings.yaml needs yaml, whose absence is reported already
        pass
    settings = Settings(home() / "settings.yaml")
    return Context(console, settings, load_registry(None, settings), Machine(os.environ, Keys(os.environ)))


async def _check_agents(context: Context, checkup: DoctorReport) -> None:
    async def check(name: str) -> tuple[str, ...]:
        agent, machine = AGENTS[name], context.machine
        if not (program := machine.agent_program(name)):
            if machine.environ.get(f"{name.upper()}_BIN"):
                checkup.problems.append(machine.missing_agent(name, name))
            return name, "not found", "", agent.install
        routes = [channel for channel in context.registry.channels.values() if channel.agent == name]
        channel = routes[0] if routes else Channel(name, name, "subscription", agent=name)
        found = await probe(agent, program, child_env(channel, machine), live=True)
        found = found._replace(fault=found.fault or found.doubt)
        checkup.facts["clis"][name] |= {"version": found.version or None, "logged_in": found.logged_in}
        if found.fault:
            checkup.problems.append(found.fault.problem(name))
        elif found.logged_in is False and channel.billing == "subscription":
            fix = f"Log in with `{agent.login}`."
            checkup.problems.append(Problem("not_logged_in", f"{name} is installed but not logged in", name, fix))
        state = "broken" if found.fault else {True: "logged in", False: "not logged in", None: "found"}[found.logged_in]
        return name, state, found.version or "version unknown", program

    checkup.sections["Agent CLIs"] = list(await asyncio.gather(*map(check, AGENTS)))
    checkup.add("Windows", *await windows_checks(context))


def _check_keys(context: Context, checkup: DoctorReport) -> None:
    keys, rows = context.machine.keys, checkup.sections.setdefault("Keys", [])
    for provider in context.registry.providers.values():
        present = [name for name in provider.key_env if keys.get(name)]
        if provider.key_env and not present and not provider.key_optional:
            rows.append((provider.name, " or ".join(provider.key_env), "not set"))
        for name in present:
            flaw = keys.flaw(name)
            rows.append(
                (provider.name, name, flaw or f"present, {len(keys.get(name))} characters, from {keys.source(name)}")
            )
            if flaw:
                fix = f"Unset it, or run `manyeyes channels set-key {provider.name}`."
                checkup.problems.append(Problem("no_key", f"{name} {flaw}", fix=fix))


def _check_panel(context: Context, selection: Selection, checkup: DoctorReport) -> list[str]:
    try:
        plan = make_plan(context.registry, selection, context.machine)
    except StopError as stop:
        checkup.problems += stop.problems
        return []
    ready = [seat.channel.marked_name for seat in plan.seats]
    installed = all(find_spec(module) for module in embedded.MODULES)
    checkup.sections["Reviewers"] = [
        ("default panel", ", ".join(ready) or "nobody: it takes one key or one agent CLI"),
        ("embedded model", "installed" if installed else f"not installed: {embedded.INSTALL}"),
    ]
    return [seat.channel.name for seat in plan.seats]


async def _reach_out(context: Context, visit: DoctorOptions, checkup: DoctorReport) -> None:
    from manyeyes.health.online import check_online
    from manyeyes.health.ping import ping

    async with open_engine(context, visit.max_cost) as engine:
        if visit.online:
            checkup.add("Online", *await check_online(context, engine, visit.selection.only))
            checkup.add("Antigravity", *await agy_checks(context))
        if visit.ping:
            checkup.add("Ping", *await ping(context, engine, visit.selection))


def _next_step(context: Context, checkup: DoctorReport, ready: list[str]) -> str:
    if checkup.problems:
        return "mend the above, then run `manyeyes doctor` again"
    if ready:
        return "manyeyes review FILE --dry-run"
    local = [c.name for c in context.registry.channels.values() if c.embedded and not context.machine.obstacle(c)]
    return f"manyeyes review FILE --only {local[0]}" if local else "manyeyes channels set-key openrouter"


def _show(checkup: DoctorReport, step: str, console: Console) -> None:
    facts = checkup.facts
    console.say(f"manyeyes {facts['manyeyes']}, Python {facts['python']}, {facts['os']}")
    for title, rows in checkup.sections.items():
        if rows:
            console.say(f"\n{title}", "bold")
            console.say("\n".join(columns(rows)))
    console.say("\nProblems" if checkup.problems else "\nNothing is broken.", "bold")
    for problem in checkup.problems:
        console.problem(problem)
    console.say(f"\nNext: {step}")
