"""`manyeyes channels`: what is there, and what is ready."""

import getpass
import shutil
import sys

from manyeyes.channels.keys import Keys, keys_file, store_key
from manyeyes.channels.plan import make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.held import SHORTEST_KNOWN, bare
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, bad_input, nearest, stop_on_disk_error
from manyeyes.core.wording import columns
from manyeyes.engine.context import Context
from manyeyes.record.console import Console
from manyeyes.state import quota


def list_channels(context: Context, selection: Selection, *, as_json: bool) -> None:
    registry, console = context.registry, context.console
    plan = make_plan(registry, selection.with_settings(context.settings), context.machine)
    states = {skip.channel.name: ("", skip.barrier.reason) for skip in plan.skipped}
    states |= {c.name: ("+", f"ready, fallback for {seat.channel.name}") for seat in plan.seats for c in seat.standbys}
    states |= {seat.channel.name: ("*", "ready") for seat in plan.seats}
    channels = registry.channels.values()
    if as_json:
        console.print_json({"schema": 1, "channels": [_entry(context, c, *states[c.name]) for c in channels]})
        return
    rows = [(states[c.name][0] or " ", c.name, c.model_label, _billing(c), states[c.name][1]) for c in channels]
    table = [(" ", "CHANNEL", "MODEL", "BILLING", "STATE"), *rows]
    lines = columns(table, indent="")
    cramped = console.is_terminal and max(map(len, lines)) > shutil.get_terminal_size().columns
    console.say("\n".join(columns([(*row[:2], *row[3:]) for row in table], indent="") if cramped else lines))
    if cramped:
        console.say("\nA wider window, or --json, shows each channel's model.")
    console.say("\n* takes a seat, + stands by. Prices: USD a million tokens, in/out.")
    console.say("Add a key with `manyeyes channels set-key PROVIDER`; `manyeyes doctor` shows how to install a CLI.")


def set_key(context: Context, name: str) -> None:
    keyed = {provider.name: provider for provider in context.registry.providers.values() if provider.key_env}
    channel = context.registry.channels.get(name)
    aliases = {variable.lower().removesuffix("_api_key"): p for p in keyed.values() for variable in p.key_env}
    provider = (
        keyed.get(name.lower()) or aliases.get(name.lower().removesuffix("_api_key")) or (channel and channel.provider)
    )
    if not provider or not provider.key_env:
        raise bad_input(f"there is no provider '{name}' that takes a key. {nearest(name, keyed)}")
    variable = provider.key_env[0]
    try:
        value = bare(getpass.getpass(f"{variable} (hidden): ") if sys.stdin.isatty() else sys.stdin.readline())
    except EOFError:
        value = ""
    value = bare(value.removeprefix("export ").removeprefix(f"{variable}="))
    if flaw := Keys({variable: value}).flaw(variable):
        raise bad_input(
            f"nothing was stored: the key {'is empty' if not value else flaw}", "Paste the key alone, and press Enter."
        )
    if len(value) < SHORTEST_KNOWN and not provider.key_optional:  # a stray key press must not replace a real key
        raise bad_input("nothing was stored: that is too short to be a key", "Paste the whole key, and press Enter.")
    with stop_on_disk_error(f"cannot write {keys_file()}", "Check that folder."):
        store_key(variable, value)
    context.console.say(f"Stored {variable} ({len(value)} characters) in {keys_file()}")
    if Keys(context.machine.environ).usable([variable]) not in ("", value):
        context.console.say(f"Note: {variable} is also set in the environment, and that value wins. Unset it.")
    context.console.say("Next: manyeyes doctor --online")


def forget_quota(console: Console) -> None:
    with stop_on_disk_error("QUOTA: the record could not be cleared", exit_code=Exit.FAILED, name_file=True):
        groups = quota.forget()
    console.say(f"QUOTA: the record is cleared for {', '.join(groups)}" if groups else "QUOTA: nothing was on record")


def _billing(channel: Channel) -> str:
    if not channel.paid:
        return channel.billing
    return f"PAID {channel.price.input:g}/{channel.price.output:g}" if channel.price else "PAID unknown"


def _entry(context: Context, channel: Channel, mark: str, state: str) -> Json:
    names = ("name", "model", "vendor", "billing", "enabled", "aliases", "panel", "fallback", "trains_on_input")
    return {name: getattr(channel, name) for name in names} | {
        "price": channel.price._asdict() if channel.price else None,
        "ready": context.machine.obstacle(channel) is None,
        "action": {"*": "run", "+": "standby", "": "skip"}[mark],
        "state": state,
    }
