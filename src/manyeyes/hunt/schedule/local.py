"""Definitions for this machine's schedulers, each with its own quoting."""

import plistlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from datetime import time
from pathlib import Path
from typing import NamedTuple

NAME = "manyeyes-hunt"
MOST_CRON_BYTES = 990  # Vixie cron refuses or cuts a command of 1,000

_SYSTEMD_UNITS = """
# ~/.config/systemd/user/{name}.service
[Unit]
Description=manyeyes bug hunt

[Service]
Type=oneshot
{service}

# ~/.config/systemd/user/{name}.timer
[Unit]
Description=Daily manyeyes bug hunt

[Timer]
OnCalendar=*-*-* {at:%H:%M}:00
Persistent=true

[Install]
WantedBy=timers.target
"""


class ScheduledJob(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str]
    at: time
    log: Path
    notes: Sequence[str]  # for the user, as comments


def comments(lines: Iterable[str]) -> str:
    return "".join(f"# {line}\n" for line in lines)


def cron(job: ScheduledJob) -> str:
    words = []
    for name, value in job.env.items():
        words.append(f"{name}={_cron_quoted(value)}")
    for word in job.argv:
        words.append(_cron_quoted(word))
    hunt = " ".join(words)
    log = _cron_quoted(str(job.log))
    log_folder = _cron_quoted(str(job.log.parent))
    command = f"/bin/mkdir -p -m 700 {log_folder} && {hunt} >> {log} 2>&1"

    notes = ["Add this with `crontab -e`. cron skips a run while the machine is off; the next hunt covers the gap."]
    if len(command.encode()) > MOST_CRON_BYTES:
        notes.append("Some crons refuse a command this long. If yours does, call it from a script.")
    notes += job.notes
    daily = f"{job.at.minute} {job.at.hour} * * *"
    return comments(notes) + f"{daily} {command}\n"


def _cron_quoted(word: str) -> str:
    # cron turns a bare % into a line end. Outside the quotes, \% means the same to cron and to sh.
    parts = word.split("%")
    return "\\%".join(map(shlex.quote, parts))


def systemd(job: ScheduledJob) -> str:
    service = []
    for name, value in job.env.items():
        service.append("Environment=" + _systemd_quoted(f"{name}={value}"))

    # $ is expanded in arguments, but neither in the program's path nor in Environment=.
    program, *arguments = job.argv
    words = [_systemd_quoted(program)]
    for argument in arguments:
        words.append(_systemd_quoted(argument.replace("$", "$$")))
    service.append("ExecStart=" + " ".join(words))

    notes = [
        f"Save the two units, then: systemctl --user daemon-reload && systemctl --user enable --now {NAME}.timer",
        "To have it run while you are logged out: loginctl enable-linger",
        *job.notes,
    ]
    return comments(notes) + _SYSTEMD_UNITS.format(name=NAME, service="\n".join(service), at=job.at)


def _systemd_quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


def launchd(job: ScheduledJob) -> str:
    definition = {
        "Label": NAME,
        "ProgramArguments": list(job.argv),
        "EnvironmentVariables": dict(job.env),
        "StartCalendarInterval": {"Hour": job.at.hour, "Minute": job.at.minute},  # one missed asleep runs on waking
        "StandardOutPath": str(job.log),
        "StandardErrorPath": str(job.log),
    }
    plist = plistlib.dumps(definition, sort_keys=False).decode()

    path = f"~/Library/LaunchAgents/{NAME}.plist"
    log_folder = shlex.quote(str(job.log.parent))
    notes = [
        f"Save this as {path}, then:",
        f"mkdir -p {log_folder} && launchctl bootstrap gui/$(id -u) {path}",
        *job.notes,
    ]
    return plist.replace("<plist ", _xml_comment(notes) + "<plist ", 1)


def _xml_comment(lines: Iterable[str]) -> str:
    text = "".join(f"  {line}\n" for line in lines)
    while "--" in text:  # no XML comment may hold it; the empty quotes mean nothing to a shell
        text = text.replace("--", "-''-")
    return f"<!--\n{text}-->\n"
