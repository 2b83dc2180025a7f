"""`manyeyes dismiss`: keeps a finding out of later lists and out of --fail-on."""

from collections.abc import Sequence

import msgspec

from manyeyes.core.problems import bad_input, stop_on_disk_error
from manyeyes.core.remembered import Dismissal
from manyeyes.core.wording import columns, shorten
from manyeyes.record.console import Console
from manyeyes.state import history


def dismiss(ids: Sequence[str], reason: str, console: Console, *, undo: bool, as_json: bool) -> None:
    """With no id it lists what is dismissed."""
    ids = [each.strip("[]#").lower() for each in ids]
    if undo and not ids:
        raise bad_input("--undo needs a finding's id", "`manyeyes dismiss` lists them.")
    with stop_on_disk_error("the dismissals cannot be used", "Check the home folder.", name_file=True):
        if not ids:
            shown = history.dismissals()
        else:
            shown = _restore(ids) if undo else _dismiss(ids, console.redactor.deliverable(reason))
    if as_json:
        console.print_json({"schema": 1, "restored" if undo else "dismissed": msgspec.to_builtins(shown)})
        return
    console.say(("Restored" if undo else "Dismissed") if shown else "Nothing is dismissed.")
    rows = [(each.id, each.path or "", shorten(each.title, 60), each.reason) for each in shown]
    for row in columns(rows):
        console.show(row)
    if ids and not undo:
        console.say(f"Undo: manyeyes dismiss --undo {' '.join(ids)}")


def _dismiss(ids: Sequence[str], reason: str) -> list[Dismissal]:
    with history.editing_dismissals() as stored:
        dismissed = [_new_dismissal(finding_id, reason) for finding_id in ids]
        stored[:] = [each for each in stored if each.id not in ids] + dismissed
    return dismissed


def _restore(ids: Sequence[str]) -> list[Dismissal]:
    with history.editing_dismissals() as stored:
        restored = [_stored(finding_id, stored) for finding_id in ids]
        stored[:] = [each for each in stored if each.id not in ids]
    return restored


def _new_dismissal(finding_id: str, reason: str) -> Dismissal:
    for summary in history.summaries():
        if summary is None:
            continue
        for finding in summary.findings:
            if finding.id == finding_id:
                fields = msgspec.structs.asdict(finding)
                return Dismissal(**fields, root=summary.root, subject=summary.subject, reason=reason)
    raise bad_input(
        f"no round has a finding {finding_id}", "The id is the six characters beside each finding in the report."
    )


def _stored(finding_id: str, stored: list[Dismissal]) -> Dismissal:
    for dismissal in stored:
        if dismissal.id == finding_id:
            return dismissal
    raise bad_input(f"{finding_id} is not dismissed", "`manyeyes dismiss` lists those that are.")
