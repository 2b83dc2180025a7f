"""A run's own folder under --out, and the three names beside it that stand for the newest run."""

import contextlib
import os
import re
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.problems import bad_input, stop_on_disk_error
from manyeyes.core.stamps import new_run_id

NEWEST = ("run.log", "diagnostics.json", "report.md")
RUN_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{4}")
_IGNORED = "\n".join(["/.gitignore", "/" + "[0-9]" * 8 + "T*Z-*/", *(f"/{name}" for name in NEWEST), ""])


def new_folder(out: Path) -> Path:
    with stop_on_disk_error(f"cannot write to {out}"):
        out.mkdir(parents=True, exist_ok=True)
        _refuse_foreign_files(out)
        while True:
            folder = out / new_run_id()
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                break
        _hide_from_git(folder)
    return folder


def runs_in(out: Path) -> list[Path]:
    """Oldest first. Two runs of one second are told apart by when they were made."""
    runs = [path for path in out.iterdir() if RUN_ID.fullmatch(path.name)] if out.is_dir() else []
    newest = sorted(runs)[-50:]
    return sorted(runs)[:-50] + sorted(newest, key=lambda run: (run.name[:16], _made_at(run)))


def find_run(name: str | None, out: Path) -> Path:
    """A round by its folder or its id; the newest one if a folder of rounds, or nothing, is named."""
    for folder in (Path(name), out / name) if name else ():
        if folder.is_dir() and not runs_in(folder) and (folder / "diagnostics.json").exists():
            return folder
    if runs := runs_in(Path(name) if name else out):
        return runs[-1]
    raise bad_input(f"there is no round in {name or out}", "Run `manyeyes review` first, or name a round's folder.")


def point_at(folder: Path) -> bool:
    """Makes the top-level names links into this folder; False where the system has no links."""
    for name in NEWEST:
        draft = folder.parent / f".{name}.{folder.name}"
        try:
            draft.symlink_to(Path(folder.name, name))
        except (OSError, NotImplementedError):
            return False
        draft.replace(folder.parent / name)
    return True


def copy_to_top(folder: Path) -> None:
    """In place of links. A run that has been overtaken leaves the names to the newer one."""
    if runs_in(folder.parent)[-1:] == [folder]:
        for name in NEWEST:
            write_whole(folder.parent / name, (folder / name).read_bytes())


def _made_at(run: Path) -> int:
    try:
        return (run / ".gitignore").stat().st_mtime_ns
    except OSError:
        return 0


def _refuse_foreign_files(out: Path) -> None:
    plain = [path for name in NEWEST if (path := out / name).exists() and not path.is_symlink()]
    # Plain files of ours, as in a copied folder or on a system without links, come as a set.
    if plain and not (
        len(plain) == len(NEWEST) and b'"how_to_read_this"' in (out / "diagnostics.json").read_bytes()[:200]
    ):
        detail = f"{plain[0]} was not written by manyeyes, and a run would replace it"
        raise bad_input(detail, "Move it, or choose another folder with --out.")


def _hide_from_git(folder: Path) -> None:
    (folder / ".gitignore").write_text("*\n")
    if not os.path.lexists(shared := folder.parent / ".gitignore"):
        write_whole(shared, _IGNORED)
