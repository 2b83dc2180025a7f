"""config.yaml of a trial store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from manyeyes.core import fields
from manyeyes.core.fields import FieldError
from manyeyes.core.problems import nearest
from manyeyes.documents.config import read_yaml

ITEM_FOLDERS = (".claude/skills", ".claude/rules")


@dataclass(frozen=True)
class Config:
    channel: str = ""
    model: str = ""
    test_command: str = ""
    permission_mode: str = "acceptEdits"
    instruction_files: tuple[str, ...] = ("CLAUDE.md",)
    k_screen: int = 2
    k_confirm: int = 3
    max_rollouts: int = 60
    min_tasks: int = 3
    tolerance: float = 0.34
    max_invalid: float = 0.10
    loss_margin: float = 0.15
    agent_timeout: float = 600
    check_timeout: float = 120
    purge: tuple[str, ...] = ("__pycache__", ".pytest_cache")
    env: Mapping[str, str] = field(default_factory=lambda: {"PYTHONDONTWRITEBYTECODE": "1"})
    sandbox_root: str = ""
    services_isolated: bool = False
    parallel: int | None = None  # None: auto
    ram_share: float = 0.5
    rollout_mb: int = 1024
    rollout_cpus: float = 1
    max_workers: int = 16
    preflight_mb: int = 512
    preflight_max_workers: int = 32
    min_lessons: int = 3
    transcript_days: int = 7
    usage_days: int = 30
    baseline_days: int = 30
    barren_limit: int = 2
    always_on_budget: int = 3000
    prune_items: int = 3
    judge: str = ""


def workers_field(value: Any) -> int | None:
    if value == "auto":
        return None
    if isinstance(value, bool) or not str(value).isdecimal() or not 1 <= int(value) <= 64:
        raise FieldError("must be auto, or a number from 1 to 64")
    return int(value)


def _share(value: Any) -> float:
    if fields.amount(value) > 1:
        raise FieldError("must be a share between 0 and 1")
    return float(value)


def _instruction_files(value: Any) -> tuple[str, ...]:
    paths = [PurePosixPath(name.replace("\\", "/")) for name in fields.texts(value)]
    for path in paths:
        if (
            not path.parts
            or path.is_absolute()
            or ".." in path.parts
            or path.parts[0].startswith("~")
            or ":" in path.parts[0]
        ):
            raise FieldError(f"names {path}, which is outside the repository")
        if any(map(path.is_relative_to, (*ITEM_FOLDERS, ".git", ".manyeyes"))):
            raise FieldError(f"names {path}, which is under the skills, the rules, .git or the store")
        if path.name.lower() == ".env" or path.name.lower().startswith(".env."):
            raise FieldError(f"names {path}, which holds secrets")
    return tuple(map(str, paths))


def _permission_mode(value: Any) -> str:
    if value != "acceptEdits":
        raise FieldError("must be acceptEdits: a rollout is unattended, and bypassPermissions would not confine it")
    return "acceptEdits"


def _environment(value: Any) -> dict[str, str]:
    return {name: str(item) for name, item in fields.mapping(value).items()}


def _names(value: Any) -> tuple[str, ...]:
    if any(not name or PurePosixPath(name).name != name or name == ".." for name in fields.texts(value)):
        raise FieldError("must list names of folders, without slashes")
    return fields.texts(value)


_CHECKS: dict[str, fields.Check] = {
    **{name: fields.whole for name, default in vars(Config()).items() if type(default) is int},
    **dict.fromkeys(("channel", "model", "test_command", "sandbox_root", "judge"), fields.text),
    **dict.fromkeys(("tolerance", "max_invalid", "loss_margin", "ram_share"), _share),
    **dict.fromkeys(("agent_timeout", "check_timeout", "rollout_cpus"), fields.positive),
    "schema": fields.version(1),
    "permission_mode": _permission_mode,
    "instruction_files": _instruction_files,
    "purge": _names,
    "env": _environment,
    "services_isolated": fields.flag,
    "parallel": workers_field,
}


def load_config(path: Path, warn: Callable[[str], None]) -> Config:
    data = read_yaml(path) if path.exists() else None
    if isinstance(data, dict):
        for name in [name for name in data if name not in _CHECKS]:
            warn(f"Note: {path.name}: unknown key '{name}' is ignored. {nearest(name, _CHECKS)}")
            del data[name]
    values = fields.read_fields({} if data is None else data, _CHECKS, str(path))
    values.pop("schema", None)
    return Config(**values)
