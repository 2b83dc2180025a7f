"""What the machine looked like at each run, so that `diagnose --compare` can say what changed since a good one."""

import hmac
import os
import time
from collections.abc import Mapping
from pathlib import Path

from manyeyes.core.lookup import Json, number_at
from manyeyes.core.places import rounds_folder
from manyeyes.state.store import Store


def remember(run: str, diagnostics: Json, keys: Mapping[str, str], *, good: bool) -> None:
    """Keys are kept as salted fingerprints, here and nowhere else. Raises OSError."""
    environment, salt = diagnostics["environment"], _salt() if keys else b""
    facts = {
        "program": {name: environment.get(name) for name in ("manyeyes", "python")},
        "key": {
            name: hmac.digest(salt, value.encode("utf-8", "replace"), "sha256")[:8].hex()
            for name, value in keys.items()
        },
        "path": {name: cli["path"] for name, cli in environment["clis"].items() if cli["path"]},
        "version": {name: cli["version"] for name, cli in environment["clis"].items() if cli["version"]},
        "model": {row["channel"]: row["model"] for row in diagnostics["plan"]},
        "answered": {name: channel["model"] for name, channel in diagnostics["channels"].items() if channel["model"]},
    }
    Store(_path(run)).write({"run": run, "at": time.time(), "good": good, "facts": facts})


def recall(run: str) -> Json:
    return Store(_path(run)).read()


def last_good(before: Json) -> Json:
    best: Json = {}
    for folder in sorted(rounds_folder().iterdir(), reverse=True):
        if best and folder.name[:16] < best["run"][:16]:  # names give the order only to the second
            break
        setup = recall(folder.name)
        if setup.get("good") and (number_at(best, "at") or 0) < setup["at"] < before["at"]:
            best = setup
    return best


def _path(run: str) -> Path:
    return rounds_folder() / run / "setup.json"


def _salt() -> bytes:
    store = Store.named("salt")
    if "salt" not in (stored := store.read()):
        with store.update() as stored:
            stored.setdefault("salt", os.urandom(16).hex())
    return bytes.fromhex(stored["salt"])
