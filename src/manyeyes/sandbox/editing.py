"""Makes a model's edits in a folder: all of them or none."""

from collections.abc import Sequence
from pathlib import Path

from manyeyes.answers.edits import Edit, EditError
from manyeyes.sandbox.guard import path_objection

_MASK = "[REDACTED"


def make_edits(edits: Sequence[Edit], folder: Path) -> None:
    texts: dict[Path, str | None] = {}
    try:
        for edit in edits:
            if objection := path_objection(edit.path, folder):
                raise EditError(objection)
            path = (folder / edit.path).resolve() if edit.new is not None else folder / edit.path
            texts[path] = _edited(texts[path] if path in texts else _read(path), edit)
        for path, text in texts.items():
            if text is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode("utf-8", "surrogateescape"))
    except (OSError, UnicodeError) as error:
        raise EditError(f"a file cannot be edited: {getattr(error, 'strerror', error)}") from None


def _read(path: Path) -> str | None:
    return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else None


def _edited(text: str | None, edit: Edit) -> str | None:
    if text is None and (edit.old or edit.new is None):
        raise EditError(f"there is no file {edit.path}")
    if edit.new is None:
        return None
    if _MASK not in (text or "") and any(_MASK in line for line in edit.new):
        raise EditError(f"the edit would write a secret's mask into {edit.path}")
    ending = "\r\n" if text and text.count("\r\n") == text.count("\n") > 0 else "\n"
    if edit.old is None or not text:
        return "".join(line + ending for line in edit.new)
    lines, size = text.split(ending), len(edit.old)
    if not size and edit.line is None:
        raise EditError(f"an edit would create {edit.path}, which exists")
    starts = _places(lines, edit.old) if size else [min(edit.line or 0, len(lines) - 1)]
    if not starts and text.count(part := ending.join(edit.old)) == 1:
        return text.replace(part, ending.join(edit.new))
    if not starts or (len(starts) > 1 and edit.line is None):
        raise EditError(f"the lines to replace occur {len(starts)} times in {edit.path}")
    start = min(starts, key=lambda at: abs(at - (edit.line or 0)))
    return ending.join([*lines[:start], *edit.new, *lines[start + size :]])


def _places(lines: list[str], wanted: list[str]) -> list[int]:
    """Exactly, or else without regard to spaces at the ends of lines."""

    def among(have: list[str], want: list[str]) -> list[int]:
        return [at for at, line in enumerate(have) if line == want[0] and have[at : at + len(want)] == want]

    return among(lines, wanted) or among([line.rstrip() for line in lines], [line.rstrip() for line in wanted])
