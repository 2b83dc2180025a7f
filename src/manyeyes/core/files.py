"""Writes that a reader never sees half of."""

import contextlib
import json
import os
import time
from pathlib import Path


def write_whole(path: Path, content: str | bytes, *, private: bool = False) -> None:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if private:
        make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        draft.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def append_json_line(path: Path, record: object, *, private: bool = False) -> None:
    """In one write, so that the lines of two runs never mix."""
    if private:
        make_private_folder(path.parent)
    mode = 0o600 if private else 0o666
    with open(path, "ab+", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.seek(max(0, file.tell() - 1))
        torn = file.read(1) not in (b"", b"\n")  # a killed run may have left half a line
        file.write(b"\n" * torn + json.dumps(record).encode() + b"\n")


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def backup_path(path: Path) -> Path:
    """Where a user's own version goes before we change the file."""
    return path.with_name(f"{path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak")
