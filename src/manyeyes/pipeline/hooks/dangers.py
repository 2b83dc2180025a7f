"""Which commands the guard blocks."""

from collections.abc import Callable
from typing import NamedTuple

from manyeyes.pipeline.hooks import env_rules, git_rules, system_rules
from manyeyes.pipeline.hooks.invocations import Invocation, invocations_in


class Danger(NamedTuple):
    action: str
    effect: str  # never a word of the command, which may hold a secret
    applies: Callable[[Invocation], bool]


DANGERS = (
    Danger("git_force_push", "force-pushes, which can overwrite a remote's history", git_rules.force_pushes),
    Danger("branch_delete_main", "deletes the main branch", git_rules.deletes_main),
    Danger("env_modification", "changes a .env file", env_rules.changes_env_file),
    Danger("mass_deletion", "wipes the root, a system folder or a home folder", system_rules.wipes_vital_folder),
    Danger("mass_permissions", "changes access to a whole system or home folder", system_rules.changes_vital_access),
    Danger("disk_overwrite", "overwrites a disk", system_rules.overwrites_disk),
    Danger("download_to_shell", "runs a download unread", lambda invocation: invocation.runs_download),
    Danger("fork_bomb", "starts processes without end", lambda invocation: invocation.forks_itself),
)


def find_danger(command: str, folder: str) -> Danger | None:
    for invocation in invocations_in(command, folder):
        for danger in DANGERS:
            if danger.applies(invocation):
                return danger
    return None
