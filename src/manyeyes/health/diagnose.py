"""Explains a run's problems, and what changed since the last good run."""

from collections.abc import Iterator
from pathlib import Path

from manyeyes.core.lookup import objects_at, parse_json, text_at
from manyeyes.core.problems import Exit, bad_input
from manyeyes.core.wording import count
from manyeyes.documents.text import read_text
from manyeyes.record.console import Console
from manyeyes.record.folder import find_run
from manyeyes.state import setups


def diagnose(name: str | None, out: Path, console: Console, *, compare: bool, as_json: bool) -> int:
    path = Path(name) if name and Path(name).is_file() else find_run(name, out) / "diagnostics.json"
    diagnostics = parse_json(read_text(path))
    if not isinstance(diagnostics, dict) or "problems" not in diagnostics:
        raise bad_input(f"{path} is not a diagnostics.json of manyeyes")
    run, problems = path.resolve().parent.name, objects_at(diagnostics, "problems")
    state = text_at(diagnostics, "state")
    since, changes = _compare(run) if compare else ("", [])
    if as_json:
        comparison = {"since": since or None, "changes": changes} if compare else {}
        console.print_json({"schema": 1, "round": run, "state": state, "problems": problems, **comparison})
        return Exit.DONE
    console.say(f"Round {run}: {state.replace('_', ' ')}, {count(len(problems), 'problem')}", "bold")
    if state == "running":
        console.say("It has not ended. If nothing is running, it was killed: `manyeyes resume` finishes it.")
    for problem in problems:
        who = f"{problem['channel']}: " if problem.get("channel") else ""
        console.say(f"{who}{problem.get('code')}: {problem.get('detail')}", "red")
        console.say(f"  Cause: {problem.get('likely_cause')}\n  Fix:   {problem.get('suggested_fix')}")
    if compare and not since:
        console.say("\nThere is no earlier good run to compare with.")
    elif compare:
        console.say(f"\nSince the last good run ({since})", "bold")
        console.say("\n".join(f"  {change}" for change in changes or ["nothing on this machine"]))
    return Exit.DONE


def _compare(run: str) -> tuple[str, list[str]]:
    try:
        now = setups.recall(run)
        good = setups.last_good(now) if now else None
    except OSError as error:
        raise bad_input(f"the record of earlier runs cannot be read: {error}", "Run it without --compare.") from None
    if not now or not good:
        return "", []
    return good.run, list(_changes(good.facts, now.facts))


def _changes(before: setups.SetupFacts, after: setups.SetupFacts) -> Iterator[str]:
    for name in sorted(before.key.keys() | after.key.keys()):
        old, new = before.key.get(name), after.key.get(name)
        if old != new:
            yield f"{name} {'was rotated' if old and new else 'was added' if new else 'is no longer set'}"
    for name in sorted(before.path.keys() ^ after.path.keys()):
        yield f"{name} {'was installed' if name in after.path else 'is no longer found'}"
    sentences = {
        "version": "{} was updated from {} to {}",
        "program": "{} was updated from {} to {}",
        "path": "{} moved from {} to {}",
        "model": "{}: the model changed from {} to {}",
        "answered": "{}: the model that answers changed from {} to {}",
    }
    for kind, sentence in sentences.items():
        for name, new in getattr(after, kind).items():
            asked_for_another = kind == "answered" and before.model.get(name) != after.model.get(name)
            if (old := getattr(before, kind).get(name, new)) != new and not asked_for_another:
                yield sentence.format(name, old, new)
