"""Finding a program."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path


def find_on_path(name: str, environ: Mapping[str, str]) -> str | None:
    """Passes over relative entries of PATH, which would run a program from the folder under review."""
    folders = [folder for folder in environ.get("PATH", "").split(os.pathsep) if Path(folder).is_absolute()]
    return next((found for folder in folders if (found := shutil.which(str(Path(folder, name))))), None)
