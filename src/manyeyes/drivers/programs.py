"""Finding a program, and the home folder that it will use."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from manyeyes.drivers import windows


def find_on_path(name: str, environ: Mapping[str, str]) -> str | None:
    """Passes over relative entries of PATH, which would run a program from the folder under review."""
    folders = [folder for folder in environ.get("PATH", "").split(os.pathsep) if Path(folder).is_absolute()]
    return next((found for folder in folders if (found := runnable(Path(folder, name)))), None)


def runnable(path: Path) -> str | None:
    return windows.with_suffix(path) if windows.is_windows() else shutil.which(str(path))


def home_of(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("USERPROFILE" if windows.is_windows() else "HOME") or Path.home())
