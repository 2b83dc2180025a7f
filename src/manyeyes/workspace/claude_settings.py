"""Puts our hooks into a Claude Code settings file and takes them out again, keeping all that is the user's."""

import json
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json, objects_at, text_at
from manyeyes.core.problems import StopError, bad_config
from manyeyes.documents.text import characters

LOCAL_SETTINGS = ".claude/settings.local.json"


class Hook(NamedTuple):
    event: str
    command: str
    matcher: str = ""
    timeout: int = 5
    background: bool = False

    def entry(self) -> Json:
        plain = {"type": "command", "command": self.command, "timeout": self.timeout}
        return plain | {"async": True} if self.background else plain


def set_hooks(path: Path, mark: str, hooks: Sequence[Hook]) -> bool:
    """Makes `hooks` the only ones whose command holds `mark`; none uninstalls. Says whether the file changed."""
    if not all(mark in hook.command for hook in hooks):
        raise ValueError("a hook without the mark could not be taken out again")
    text = _read(path)
    settings = _parse(path, text)
    events = settings.get("hooks", {})
    if not isinstance(events, dict):
        raise _refusal(path, '"hooks" is not an object')
    if odd := [hook.event for hook in hooks if not isinstance(events.get(hook.event, []), list)]:
        raise _refusal(path, f'"hooks.{odd[0]}" is not a list')
    present = [(event, group.get("matcher"), entry) for event, group, entry in _marked(events, mark)]
    if len(present) == len(hooks) and all((hook.event, hook.matcher, hook.entry()) in present for hook in hooks):
        return False
    for event, group, entry in list(_marked(events, mark)):
        group["hooks"].remove(entry)
        if not group["hooks"]:
            events[event].remove(group)
        if not events[event]:
            del events[event]
    for hook in hooks:
        events.setdefault(hook.event, []).append({"matcher": hook.matcher, "hooks": [hook.entry()]})
    settings["hooks"] = events
    if not events:
        del settings["hooks"]
    _write(path, _in_style_of(text, settings))
    return True


def read_settings(path: Path) -> Json:
    return _parse(path, _read(path))


def _marked(events: Json, mark: str) -> Iterator[tuple[str, Json, Json]]:
    for event in events:
        for group in objects_at(events, event):
            yield from ((event, group, each) for each in objects_at(group, "hooks") if mark in text_at(each, "command"))


def _read(path: Path) -> str:
    try:
        return characters(path.read_bytes()).text.lstrip("\ufeff")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise bad_config(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    except ValueError as error:
        raise _refusal(path, str(error)) from None


def _parse(path: Path, text: str) -> Json:
    try:
        settings = json.loads(text.rstrip() or "{}", object_pairs_hook=_unique, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"invalid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise _refusal(path, "it is not a JSON object")
    return settings


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Writing the file again would drop one of two values."""
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'the key "{key}" stands twice')
        found[key] = value
    return found


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a value")


def _in_style_of(text: str, settings: Json) -> bytes:
    """Always UTF-8, which is what Claude Code writes."""
    indent = re.search(r'^([ \t]+)"', text, re.M)
    written = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return (written.replace("\n", "\r\n") if "\r\n" in text else written).encode("utf-8", "backslashreplace")


def _write(path: Path, data: bytes) -> None:
    target = path.resolve()  # a link into a folder of dotfiles stays a link
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, data, private=mode is not None)  # its "env" may hold keys
        if mode is not None:
            target.chmod(mode)
    except OSError as error:
        raise bad_config(f"cannot write {path}: {error.strerror}", "Check the path and its permissions.") from None


def _refusal(path: Path, reason: str) -> StopError:
    return bad_config(f"{path}: {reason}", "Mend the file, which was left as it is, and run this again.")
