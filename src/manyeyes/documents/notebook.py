"""A Jupyter notebook's cells, without their outputs."""

import json

from manyeyes.core.lookup import without_lone_surrogates
from manyeyes.core.wording import count
from manyeyes.documents.limits import UnusableError
from manyeyes.documents.material import Material, Piece, Place
from manyeyes.documents.text import with_lf


def read_notebook(path: str, text: str) -> Material:
    lines: list[str] = []
    places = []
    try:
        notebook = json.loads(without_lone_surrogates(text))
        cells = notebook["cells"] if "cells" in notebook else [c for w in notebook["worksheets"] for c in w["cells"]]
        for number, cell in enumerate(cells, 1):
            source = "".join(cell["input"] if "input" in cell else cell["source"])
            if source.strip():
                places.append(Place(len(lines), label=f"cell {number}"))
                lines.append(f"[cell {number}, {cell['cell_type']}]")
                lines += with_lf(source.replace("\0", "")).rstrip("\n").split("\n")
        outputs = sum(bool(cell.get("outputs")) for cell in cells)
    except (ValueError, LookupError, TypeError, RecursionError):
        fix = "Open it in Jupyter and save it again, or export it as a script."
        raise UnusableError("a damaged notebook", fix) from None
    notes = (f"{path}: the output of {count(outputs, 'cell')} is not included",) if outputs else ()
    pieces = (Piece(path, "\n".join(lines) + "\n", "notebook", tuple(places)),) if lines else ()
    return Material(path, pieces or (Piece(path, "", "notebook"),), notes=notes)
