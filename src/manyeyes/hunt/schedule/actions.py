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
from manyeyes.core.lookup import at, parse_json, text_at
from manyeyes.core.problems import bad_input
from manyeyes.engine.context import Context
from manyeyes.hunt.schedule.local import NAME, comments
from manyeyes.workspace.git import Git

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
{cache}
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
{cache}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: hunt-report-${{{{ github.run_attempt }}}}
          path: {reports}
          include-hidden-files: true
"""


def workflow(context: Context, plan: Plan, words: Sequence[str], out: str | None, when: time, source: str) -> str:
    if any("${{" in word for word in words):
        raise bad_input("Actions would evaluate the ${{ in an argument", "Leave it out.")
    keys, programs = _needs(context, plan)
    notes = [
        f"Save this as .github/workflows/{NAME}.yml. It reads these repository secrets; an unset one is skipped:",
        f"  {', '.join(keys)}",
        "To hunt in another private repository, set the secret HUNT_GITHUB_TOKEN too.",
    ]
    if not source:
        notes.append("Set the repository variable MANYEYES_GIT_URL to the git URL that manyeyes is installed from.")
    if programs:
        notes.append(f"The runner lacks what these need, so add a step that installs it: {', '.join(programs)}")
    paths = "".join(f"\n            {path}" for path in (_HOME, out) if path)
    return comments(notes) + _WORKFLOW.format(
        at=when,
        name=NAME,
        home=_HOME,
        source=json.dumps(source) if source else "${{ vars.MANYEYES_GIT_URL }}",
        cache=f"          path: |{paths}\n          key: {NAME}-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}",
        secrets="\n".join(f"          {key}: ${{{{ secrets.{_secret(key)} }}}}" for key in keys),
        command=" ".join(map(_quoted, ["manyeyes", *words])),
        reports=json.dumps(f"{out or _HOME + '/hunt/reports'}/hunt-*"),
    )


def _secret(key: str) -> str:
    return f"HUNT_{key}" if key.upper().startswith("GITHUB_") else key  # GitHub keeps that prefix for itself


def _quoted(word: str) -> str:
    """shellcheck, which actionlint runs, takes a $ or a ` in single quotes for a mistake."""
    return '"' + re.sub(r'([$`"\\])', r"\\\1", word) + '"' if set(word) & set("$`") else shlex.quote(word)


def _needs(context: Context, plan: Plan) -> tuple[list[str], list[str]]:
    """The keys of the selected channels, whether or not this machine has them, and the channels that are programs."""
    seated = [route for seat in plan.seats for route in seat.routes]
    keys = ["SLACK_WEBHOOK_URL"]
    for channel in (*seated, *(skip.channel for skip in plan.skipped if skip.wanted)):
        names = channel.provider.key_env if channel.provider else ()
        keys += [*([name for name in names if context.machine.keys.get(name)] or names)[:1], *channel.env]
    programs = [channel.name for channel in seated if channel.local or not channel.provider]
    return [key for key in dict.fromkeys(keys) if key != "GITHUB_TOKEN"], list(dict.fromkeys(programs))


async def install_source(given: str | None) -> str:
    """A git URL without credentials, or "" if none is known."""
    url = (given or await _origin()).removeprefix("git+")
    url = re.sub(r"^(?:ssh://)?git@([\w.-]+)[:/]", r"https://\1/", url)
    if not given:
        url = re.sub(r"//[^/]*@", "//", url)
    if re.fullmatch(r"https://[\w.:-]+/[\w./~%+@-]+", url, re.ASCII):
        return url
    if given:
        raise bad_input(
            "--install-from needs an https git URL without credentials", "Like https://HOST/OWNER/REPO@TAG."
        )
    return ""


async def _origin() -> str:
    try:
        record = parse_json(metadata.distribution("manyeyes").read_text("direct_url.json") or "")
    except metadata.PackageNotFoundError:
        return ""
    url = text_at(record, "url")
    if text_at(record, "vcs_info", "vcs") == "git":
        return f"{url}@{text_at(record, 'vcs_info', 'commit_id')}"
    clone = Path(url2pathname(urlsplit(url).path))
    if at(record, "dir_info") is None or not (clone / ".git").exists():
        return ""
    return (await Git(clone).attempt("remote", "get-url", "origin")).stdout.decode("utf-8", "replace").strip()
