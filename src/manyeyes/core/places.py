"""Where things live. Nothing here depends on the working directory."""

import os
from pathlib import Path


def expand(path: str | Path) -> Path:
    """Like `Path.expanduser`, but "~nobody" is left as it is rather than raised."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def home() -> Path:
    """The folder of settings, keys and all private state."""
    return expand(os.environ.get("MANYEYES_HOME") or "~/.manyeyes").absolute()


def rounds_folder() -> Path:
    """Private state, in a folder named like each round."""
    return home() / "rounds"


def shipped(name: str) -> Path:
    """A data file of ours: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    packed = package / "shipped"
    return (packed if packed.is_dir() else package.parents[1]) / name


def repository_around(folder: Path) -> Path | None:
    """The top of the working tree that holds this folder, found without running git."""
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
