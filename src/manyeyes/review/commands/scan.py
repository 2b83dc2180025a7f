"""`manyeyes scan`: the privacy gate alone."""

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit
from manyeyes.core.wording import columns, count, some_of
from manyeyes.documents.material import Material, Piece, Place
from manyeyes.engine.context import Context
from manyeyes.privacy.gate import Sighting

MOST_LINES = 200


def scan(material: Material, context: Context, *, strict_pii: bool, as_json: bool) -> int:
    gate, console = context.gate(), context.console
    seen = [(piece, each) for piece in material.pieces for each in sorted(gate.sightings(piece.text, personal=True))]
    names = [Piece(piece.path, piece.path, places=(Place(0, label="its name"),)) for piece in material.pieces]
    seen += [(name, each) for name in names for each in gate.sightings(name.text, personal=False)]
    secrets = sum(each.secret for _, each in seen)
    if as_json:
        hits = [_hit(piece, each) for piece, each in seen]
        console.print_json({"schema": 1, "hits": hits, "left_out": [entry._asdict() for entry in material.left_out]})
    else:
        seen.sort(key=lambda hit: not hit[1].secret)
        shown = seen[:MOST_LINES]
        rows = [(piece.where(line), "SECRET" if secret else "personal", kind) for piece, (line, kind, secret) in shown]
        for row in columns(rows, ""):
            console.say(row)
        if material.left_out:
            console.say(f"Not scanned: {some_of([f'{entry.path} ({entry.reason})' for entry in material.left_out])}")
        found = f"{count(secrets, 'secret')}, {count(len(seen) - secrets, 'piece')} of personal data"
        console.say(f"{count(len(material.pieces), 'file')} scanned: {found}", "bold red" if secrets else "bold")
    if secrets or (strict_pii and seen):
        return Exit.REFUSED
    return Exit.INCONCLUSIVE if any(entry.unread for entry in material.left_out) else Exit.DONE


def _hit(piece: Piece, seen: Sighting) -> Json:
    place = piece.place_at(seen.line)
    return {
        "path": piece.path,
        "line": place.line or seen.line + 1,
        "class": "secret" if seen.secret else "personal",
        "kind": seen.kind,
        **({"place": place.label} if place.label else {}),
    }
