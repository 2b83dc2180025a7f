"""agy's free checks, and the permissions that an old version needs."""

import json
from collections.abc import Mapping

from manyeyes.agents import agy
from manyeyes.agents.base import version_numbers
from manyeyes.core.channel import Channel
from manyeyes.core.files import backup_path, write_whole
from manyeyes.core.lookup import at, number_at, objects_at, parse_json, text_at
from manyeyes.core.problems import Exit, Problem, StopError, bad_config, stop_on_disk_error
from manyeyes.core.wording import count
from manyeyes.drivers.process import Finished
from manyeyes.drivers.programs import home_of
from manyeyes.drivers.signals import run_interruptible
from manyeyes.engine.child_env import child_env
from manyeyes.engine.context import Context
from manyeyes.engine.probe import ask_program, probe

Checks = tuple[list[tuple[str, ...]], list[Problem]]

_FREE_USAGE = (1, 1, 11)  # an older agy sends /usage to the model, as a prompt


async def agy_checks(context: Context) -> Checks:
    """Both questions reach Google, and neither spends any allowance. Faults of the probe are doctor's to report."""
    if not (program := context.machine.agent_program("agy")):
        return [], []
    env = _env(context)
    version = (await probe(agy.AGENT, program, env, live=False)).version
    listed = await ask_program(program, ["models"], env)
    if listed.exit_code != 0:
        return [("agy models", "failed")], [_problem("agy models", listed)]
    rows, problems = _models(context, listed.stdout)
    if version_numbers(version) < _FREE_USAGE:
        return [*rows, ("agy usage", "not asked: this version would bill the question")], problems
    limits, used_up = _usage(await ask_program(program, ["-p", "/usage", "--output-format", "json"], env))
    return rows + limits, problems + used_up


def fix_agy(context: Context) -> str:
    """Adds the missing rules to agy's settings, and says what it did. Call it outside an event loop."""
    if not (program := context.machine.agent_program("agy")):
        raise StopError(Exit.FAILED, context.machine.missing_agent("agy"))
    env = _env(context)
    version = run_interruptible(probe(agy.AGENT, program, env, live=False)).version
    if agy.takes_settings(version):
        return f"agy {version} is given its permissions with each call, so nothing was changed."
    path = (home_of(env) / agy.SETTINGS_FILE).resolve()  # a link into a folder of dotfiles stays a link
    with stop_on_disk_error(f"cannot update {path}", "Make it readable and writable.", Exit.FAILED):
        before = path.read_bytes() if path.exists() else None
        settings = parse_json((before or b"").decode("utf-8-sig", "replace").strip() or "{}")
        if not (missing := agy.missing_rules(settings)):
            return f"{path} has the rules already, so nothing was changed."
        permissions = settings.setdefault("permissions", {}) if isinstance(settings, dict) else None
        if not isinstance(permissions, dict) or not isinstance(at(permissions, "deny") or [], list):
            raise bad_config(f"{path} is not JSON of the shape that agy uses", "Correct or remove it, and try again.")
        permissions["deny"] = [*(permissions.get("deny") or []), *missing]
        backup = backup_path(path)
        if before is not None:
            write_whole(backup, before, private=True)
        write_whole(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", private=True)
    undo = f"restore {backup}" if before is not None else "delete the file"
    return f"{path} denies {', '.join(missing)}. That binds your own agy sessions too; to undo it, {undo}."


def _env(context: Context) -> Mapping[str, str]:
    return child_env(Channel("agy", "google", "subscription", agent="agy"), context.machine) | agy.ENV


def _models(context: Context, listing: str) -> Checks:
    lines = [line for line in listing.splitlines() if line.strip()]
    fix = "`agy models` lists this account's models; name one in the channel's `model` field."
    problems = [
        Problem("unknown_model", f"agy does not offer {channel.model} to this account", channel.name, fix)
        for channel in context.registry.channels.values()
        if channel.agent == "agy" and lines and channel.model not in listing
    ]
    return [("agy models", f"{count(len(lines), 'model')} offered")], problems


def _usage(told: Finished) -> Checks:
    if told.exit_code != 0:
        return [("agy usage", "failed")], [_problem("agy -p /usage", told)]
    rows: list[tuple[str, ...]] = []
    problems = []
    for group in objects_at(parse_json(told.stdout), "command", "data", "groups"):
        for bucket in objects_at(group, "buckets"):
            if (left := number_at(bucket, "remaining_fraction")) is None:
                continue
            limit, resets = f"{text_at(group, 'name')}, {text_at(bucket, 'window')}", text_at(bucket, "reset_time")
            rows.append(("agy usage", f"{limit}: {left:.0%} left, resets {resets}"))
            if left == 0:
                detail = f"agy's limit is used up ({limit}), so a call may spend AI credits"
                problems.append(Problem("quota", detail, "agy", f"Leave agy out until {resets or 'it resets'}."))
    return rows or [("agy usage", "unknown: its answer lists no limits")], problems


def _problem(command: str, told: Finished) -> Problem:
    if told.exit_code is None:
        return Problem("timeout", f"`{command}` did not answer", "agy", "Start `agy` by itself, and check its login.")
    fault = agy.fault_of((told.stderr.strip() or told.stdout.strip() or f"exit {told.exit_code}")[:300])
    return Problem(fault.code, f"`{command}` failed: {fault.detail}", "agy", fault.fix)
