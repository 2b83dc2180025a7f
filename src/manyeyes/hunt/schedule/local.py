"""Definitions for this machine's schedulers, each with its own quoting."""

import plistlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import time
from pathlib import Path
from typing import NamedTuple

NAME = "manyeyes-hunt"
MOST_CRON_BYTES = 990  # Vixie cron refuses or cuts a command of 1,000


class ScheduledJob(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str]
    at: time
    log: Path
    notes: Sequence[str]


def comments(lines: Iterable[str]) -> str:
    return "".join(f"# {line}\n" for line in lines)


def cron(job: ScheduledJob) -> str:
    def quoted(*words: str) -> str:
        # cron turns a bare % into a line end. Outside the quotes, \% means the same to cron and to sh.
        return " ".join("\\%".join(map(shlex.quote, word.split("%"))) for word in words)

    settings = " ".join(f"{name}={quoted(value)}" for name, value in job.env.items())
    command = f"/bin/mkdir -p -m 700 {quoted(str(job.log.parent))} && {settings} {quoted(*job.argv)}"
    command += f" >> {quoted(str(job.log))} 2>&1"
    notes = ["Add this with `crontab -e`. cron skips a run while the machine is off; the next hunt covers the gap."]
    if len(command.encode()) > MOST_CRON_BYTES:
        notes.append("Some crons refuse a command this long. If yours does, call it from a script.")
    return f"{comments([*notes, *job.notes])}{job.at.minute} {job.at.hour} * * * {command}\n"


def systemd(job: ScheduledJob) -> str:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    # $ is expanded in arguments, but neither in the program's path nor in Environment=.
    command = " ".join([quoted(job.argv[0]), *(quoted(word.replace("$", "$$")) for word in job.argv[1:])])
    settings = "".join(f"Environment={quoted(f'{name}={value}')}\n" for name, value in job.env.items())
    steps = [
        f"Save the two units, then: systemctl --user daemon-reload && systemctl --user enable --now {NAME}.timer",
        "To have it run while you are logged out: loginctl enable-linger",
    ]
    return f"""{comments([*steps, *job.notes])}
# ~/.config/systemd/user/{NAME}.service
[Unit]
Description=manyeyes bug hunt

[Service]
Type=oneshot
{settings}ExecStart={command}

# ~/.config/systemd/user/{NAME}.timer
[Unit]
Description=Daily manyeyes bug hunt

[Timer]
OnCalendar=*-*-* {job.at:%H:%M}:00
Persistent=true

[Install]
WantedBy=timers.target
"""


def launchd(job: ScheduledJob) -> str:
    definition = {
        "Label": NAME,
        "ProgramArguments": list(job.argv),
        "EnvironmentVariables": dict(job.env),
        "StartCalendarInterval": {"Hour": job.at.hour, "Minute": job.at.minute},  # one missed asleep runs on waking
        "StandardOutPath": str(job.log),
        "StandardErrorPath": str(job.log),
    }
    path = f"~/Library/LaunchAgents/{NAME}.plist"
    load = f"mkdir -p {shlex.quote(str(job.log.parent))} && launchctl bootstrap gui/$(id -u) {path}"
    notes = "".join(f"  {line}\n" for line in (f"Save this as {path}, then:", load, *job.notes))
    while "--" in notes:  # no XML comment may hold it; the empty quotes mean nothing to a shell
        notes = notes.replace("--", "-''-")
    return plistlib.dumps(definition, sort_keys=False).decode().replace("<plist ", f"<!--\n{notes}-->\n<plist ", 1)
