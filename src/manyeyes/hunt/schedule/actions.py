"""The workflow for GitHub Actions, where nothing of this machine exists."""

import json
import re
import shlex
from collections.abc import Sequence
from datetime import time
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from manyeyes.channels.plan import Plan
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import at, parse_json, text_at
from manyeyes.core.problems import bad_input
from manyeyes.engine.runtime import Runtime
from manyeyes.hunt.schedule.local import NAME, comments
from manyeyes.workspace.git import Git

_SSH_PREFIX = re.compile(r"^(?:ssh://)?git@([\w.-]+)[:/]")
_CREDENTIALS = re.compile(r"//[^/]*@")
_PLAIN_HTTPS_URL = re.compile(r"https://[\w.:-]+/[\w./~%+@-]+", re.ASCII)

_HOME = "${{ runner.temp }}/manyeyes"
_WORKFLOW = """\
name: manyeyes hunt
on:
  schedule:
    - cron: "{at.minute} {at.hour} * * *" # UTC
  workflow_dispatch:
permissions:
  contents: read
  pull-requests: read
concurrency:
  group: {name}
  cancel-in-progress: false
jobs:
  hunt:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install manyeyes
        env:
          MANYEYES_GIT_URL: {source}
        run: python -P -m pip install "git+${{MANYEYES_GIT_URL:?set this repository variable}}"
      - uses: actions/cache/restore@v5
        with:
          path: |
{cached_paths}
          key: {name}-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}
          restore-keys: {name}-
      - name: Hunt
        timeout-minutes: 300 # less than the job's limit, so that the state is still saved
        env:
          MANYEYES_HOME: {home}
          GITHUB_TOKEN: ${{{{ secrets.HUNT_GITHUB_TOKEN || github.token }}}}
{secrets}
        run: |
          {command}
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: |
{cached_paths}
          key: {name}-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: hunt-report-${{{{ github.run_attempt }}}}
          path: {reports}
          include-hidden-files: true
"""


def workflow(
    runtime: Runtime, plan: Plan, arguments: Sequence[str], *, out: str | None, time_of_day: time, source: str
) -> str:
    """`out` is the folder of the reports, and `source` the git URL that manyeyes is installed from."""
    if any("${{" in argument for argument in arguments):
        raise bad_input("Actions would evaluate the ${{ in an argument", "Leave it out.")
    keys = _needed_keys(runtime, plan)
    secrets = [f"          {key}: ${{{{ secrets.{_secret_name(key)} }}}}" for key in keys]
    command = ["manyeyes", *map(_quoted, arguments)]

    cached_paths = [_HOME]
    reports = f"{_HOME}/hunt/reports"
    if out:
        cached_paths.append(out)
        reports = out

    text = _WORKFLOW.format(
        at=time_of_day,
        name=NAME,
        home=_HOME,
        source=json.dumps(source) if source else "${{ vars.MANYEYES_GIT_URL }}",
        cached_paths="\n".join(f"            {path}" for path in cached_paths),
        secrets="\n".join(secrets),
        command=" ".join(command),
        reports=json.dumps(f"{reports}/hunt-*"),
    )
    return comments(_notes(plan, keys, source)) + text


def path_in_checkout(path: Path, checkout: Path) -> str:
    """The path from the top of the repository, where the workflow's steps start."""
    resolved = path.expanduser().resolve()
    if not resolved.is_relative_to(checkout):
        fix = "Run this in the repository that gets the workflow, keep files inside it, and name others as owner/repo."
        raise bad_input(f"{path} will not exist on the runner", fix)
    if resolved == checkout:
        return "."
    return "./" + resolved.relative_to(checkout).as_posix()


async def install_source(given: str | None) -> str:
    """A git URL without credentials, or "" if none is known."""
    if not given:
        url = _CREDENTIALS.sub("//", _as_https(await _origin_of_this_install()))
        return url if _PLAIN_HTTPS_URL.fullmatch(url) else ""
    url = _as_https(given)
    if not _PLAIN_HTTPS_URL.fullmatch(url):
        detail = "--install-from needs an https git URL without credentials"
        raise bad_input(detail, "Like https://HOST/OWNER/REPO@TAG.")
    return url


def _notes(plan: Plan, keys: Sequence[str], source: str) -> list[str]:
    notes = [
        f"Save this as .github/workflows/{NAME}.yml. It reads these repository secrets; an unset one is skipped:",
        f"  {', '.join(keys)}",
        "To hunt in another private repository, set the secret HUNT_GITHUB_TOKEN too.",
    ]
    if not source:
        notes.append("Set the repository variable MANYEYES_GIT_URL to the git URL that manyeyes is installed from.")

    need_a_program = []
    for channel in _seated_channels(plan):
        if channel.local or not channel.provider:
            need_a_program.append(channel.name)
    if need_a_program:
        names = ", ".join(dict.fromkeys(need_a_program))
        notes.append(f"The runner lacks what these need, so add a step that installs it: {names}")
    return notes


def _seated_channels(plan: Plan) -> list[Channel]:
    channels: list[Channel] = []
    for seat in plan.seats:
        channels += seat.routes
    return channels


def _needed_keys(runtime: Runtime, plan: Plan) -> list[str]:
    """The keys of the selected channels, whether or not this machine has them."""
    channels = _seated_channels(plan)
    channels += [skip.channel for skip in plan.skipped if skip.wanted]
    keys = ["SLACK_WEBHOOK_URL"]
    for channel in channels:
        if channel.provider and channel.provider.key_env:
            keys.append(_name_in_use(runtime, channel.provider.key_env))
        keys += channel.env
    return [key for key in dict.fromkeys(keys) if key != "GITHUB_TOKEN"]  # the workflow sets that one itself


def _name_in_use(runtime: Runtime, names: Sequence[str]) -> str:
    """A key may go by several names. The one that is set on this machine is preferred."""
    for name in names:
        if runtime.machine.keys.get(name):
            return name
    return names[0]


def _secret_name(key: str) -> str:
    if key.upper().startswith("GITHUB_"):  # GitHub keeps that prefix for itself
        return f"HUNT_{key}"
    return key


def _quoted(word: str) -> str:
    """shellcheck, which actionlint runs, takes a $ or a ` in single quotes for a mistake."""
    if "$" not in word and "`" not in word:
        return shlex.quote(word)
    escaped = re.sub(r'([$`"\\])', r"\\\1", word)
    return f'"{escaped}"'


def _as_https(url: str) -> str:
    return _SSH_PREFIX.sub(r"https://\1/", url.removeprefix("git+"))


async def _origin_of_this_install() -> str:
    """The git URL that pip recorded or, for an install from a clone, that clone's origin."""
    try:
        record = metadata.distribution("manyeyes").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return ""
    origin = parse_json(record or "")
    url = text_at(origin, "url")
    if text_at(origin, "vcs_info", "vcs") == "git":
        commit = text_at(origin, "vcs_info", "commit_id")
        return f"{url}@{commit}"

    clone = Path(url2pathname(urlsplit(url).path))
    is_from_folder = at(origin, "dir_info") is not None
    if not is_from_folder or not (clone / ".git").exists():
        return ""
    remote = await Git(clone).attempt("remote", "get-url", "origin")
    return remote.stdout.decode("utf-8", "replace").strip()
