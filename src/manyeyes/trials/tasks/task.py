"""A task is a numbered folder. It is read whole, so that a sweep's tasks cannot change under it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from manyeyes.core import fields
from manyeyes.core.problems import bad_config, bad_input, nearest
from manyeyes.documents.config import read_config_text, read_yaml
from manyeyes.documents.diff import read_diff
from manyeyes.documents.exclude import Excluder
from manyeyes.trials.store import TrialStore

OVERLAY = "files/"  # in a task's folder: laid over the checkout before each check
_CODE = r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|cc|cpp|h|cs|swift|scala|exs?|sh|bats|lua|dart|zig|vue)$"
_TEST_NAME = r"^test_.*|.*_(test|spec)\..*|.*\.(test|spec)\..*|conftest\.py|.*Test\.java"
_FIELDS: dict[str, fields.Check] = {
    **dict.fromkeys(("id", "title", "base_sha", "date", "area"), lambda value: value),
    "schema": fields.version(1),
    "timeout": fields.positive,
    "exclusive": fields.flag,
}


@dataclass(frozen=True)
class TrialTask:
    id: str
    title: str
    base_sha: str
    prompt: str
    timeout: float
    exclusive: bool | None  # None: nobody has said
    files: Mapping[str, bytes]  # the whole folder

    @property
    def patch(self) -> bytes:
        return self.files["fix.patch"]

    @property
    def has_precondition(self) -> bool:
        return "precondition.sh" in self.files

    @property
    def patched(self) -> list[str]:
        diff = read_diff(self.patch.decode("utf-8", "replace"), Excluder())
        if not diff:
            return []
        return [each.path for each in diff.pieces if each.kind == "diff"] + [each.path for each in diff.left_out]

    @property
    def version(self) -> str:
        measured = {name: data for name, data in self.files.items() if name not in ("notes.md", "task.yaml")}
        return digest(measured | {"task.yaml": f"{self.base_sha} {self.timeout}".encode()})


def digest(files: Mapping[str, bytes]) -> str:
    """Of paths and contents."""
    hasher = hashlib.sha256()
    for name in sorted(files):
        hasher.update(f"{name}\0{len(files[name])}\0".encode("utf-8", "replace") + files[name])
    return hasher.hexdigest()[:16]


def is_test_code(path: str) -> bool:
    """Fixtures and golden files are not."""
    *folders, name = PurePosixPath(path).parts
    in_tests = {"tests", "test", "spec", "__tests__"}.intersection(folders)
    return bool(re.search(_CODE, name) and (in_tests or re.fullmatch(_TEST_NAME, name)))


def task_folders(store: TrialStore, place: str = "tasks") -> list[Path]:
    folders = (path for path in store.path(place).glob("*") if path.is_dir() and not path.name.startswith("."))
    return sorted(folders, key=lambda path: (_number(path.name), path.name))


def next_id(store: TrialStore) -> str:
    used = [_number(folder.name) for place in ("tasks", "quarantine") for folder in task_folders(store, place)]
    return f"{max(used, default=0) + 1:03}"


def load_task(folder: Path, store: TrialStore) -> TrialTask:
    """Raises StopError for a malformed one."""
    if not re.fullmatch(r"\d+(-[\w-]+)?", folder.name, re.ASCII):
        raise bad_config(f"{folder.name} is a malformed task id", "Name a task's folder with a number.")
    for name in ("task.yaml", "prompt.txt", "fix.patch", "check.sh"):
        if not (folder / name).is_file():
            raise bad_config(f"task {folder.name} lacks {name}", "Add it, or remove the task.")
    facts = fields.read_fields(read_yaml(folder / "task.yaml"), _FIELDS, f"task {folder.name}: task.yaml")
    base, prompt = str(facts.get("base_sha", "")), read_config_text(folder / "prompt.txt").strip()
    if not re.fullmatch(r"[0-9a-f]{7,64}", base) or not prompt:
        raise bad_config(f"task {folder.name} has {'a malformed base_sha' if prompt else 'an empty prompt'}")
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path != folder / "reason.txt")
    files = {path.as_posix(): (folder / path).read_bytes() for path in paths if "__pycache__" not in path.parts}
    timeout = facts.get("timeout", store.config.agent_timeout)
    return TrialTask(folder.name, str(facts.get("title", "")), base, prompt, timeout, facts.get("exclusive"), files)


def load_tasks(store: TrialStore) -> list[TrialTask]:
    return [load_task(folder, store) for folder in task_folders(store)]


def resolve_ids(words: Sequence[str], known: Sequence[str]) -> list[str]:
    """`7` names task 007."""
    ids = []
    for word in (word for each in words for word in each.replace(",", " ").split()):
        found = [name for name in known if name == word or (word.isdecimal() and _number(name) == int(word))]
        if not found:
            raise bad_input(f"there is no task '{word}'. {nearest(word, known)}", "`manyeyes trial status` lists them.")
        ids += found
    return [name for name in known if name in ids]


def _number(name: str) -> int:
    return int(found[0]) if (found := re.match(r"[0-9]+", name)) else 0
