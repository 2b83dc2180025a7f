"""Making a trial store, and clearing away what killed sweeps leave."""

import shlex

from manyeyes.core.files import write_whole
from manyeyes.core.launcher import module_launcher
from manyeyes.core.places import shipped
from manyeyes.state.locks import BusyError
from manyeyes.trials.store import STORE, TrialStore
from manyeyes.trials.tasks.checkouts import remove_leftovers
from manyeyes.workspace.claude_settings import LOCAL_SETTINGS, Hook, set_hooks

_REMIND = "trial advise remind --hook"


def make_store(store: TrialStore) -> list[str]:
    """Returns what was missing. Nothing that exists is touched."""
    files = {
        "config.yaml": shipped("presets/trials/config.yaml").read_text("utf-8"),
        "lessons.md": "# Lessons\n\n",
        "journal.md": "# Journal\n",
        ".gitignore": "/results/\n/candidate/\n",
        ".gitattributes": "/tasks/** -text\n/quarantine/** -text\n",  # a patch with changed line ends does not apply
    }
    missing = [name for name in ("tasks/", "candidate/", *files) if not store.path(name).exists()]
    for name in missing:
        if name in files:
            write_whole(store.path(name), files[name])
        else:
            store.path(name).mkdir(parents=True)
    return [f"{STORE}/{name}" for name in missing]


def set_reminder(store: TrialStore, *, wanted: bool) -> None:
    command = f"{shlex.join(module_launcher())} {_REMIND}"
    set_hooks(store.top / LOCAL_SETTINGS, _REMIND, [Hook("SessionEnd", command, timeout=10)] if wanted else [])


def clean(store: TrialStore) -> dict[str, int | None]:
    """The sandboxes removed for each kind of work; None where it is running."""
    removed: dict[str, int | None] = {}
    for kind in ("sweep", "preflight"):
        try:
            with store.lock(kind):
                removed[kind] = remove_leftovers(store, kind)
        except BusyError:
            removed[kind] = None
    return removed
