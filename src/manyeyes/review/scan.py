"""`manyeyes scan`: the privacy gate alone."""

from manyeyes.core.problems import Exit
from manyeyes.core.wording import columns, count, some_of
from manyeyes.documents.material import Material, Piece, Place
from manyeyes.engine.context import Context

MOST_LINES = 200


def scan(material: Material, context: Context, *, strict_pii: bool, as_json: bool) -> int:
    gate, console = context.gate(), context.console
    seen = [(piece, each) for piece in material.pieces for each in sorted(gate.sightings(piece.text, personal=True))]
    names = [Piece(piece.path, piece.path, places=(Place(0, label="its name"),)) for piece in material.pieces]
    seen += [(name, each) for name in names for each in gate.sightings(name.text, personal=False)]
    secrets = sum(each.secret for _, each in seen)
    if as_json:
        hits = [
            {
                "path": piece.path,
                "line": piece.place_at(line).line or line + 1,
                "class": "secret" if secret else "personal",
                "kind": kind,
                **({"place": label} if (label := piece.place_at(line).label) else {}),
            }
            for piece, (line, kind, secret) in seen
        ]
        console.print_json({"schema": 1, "hits": hits, "left_out": [entry._asdict() for entry in material.left_out]})
    else:
        seen.sort(key=lambda hit: not hit[1].secret)
        for row in columns(
            [
                (p.where(line), "SECRET" if secret else "personal", kind)
                for p, (line, kind, secret) in seen[:MOST_LINES]
            ],
            "",
        ):
            console.say(row)
        if material.left_out:
            console.say(f"Not scanned: {some_of([f'{entry.path} ({entry.reason})' for entry in material.left_out])}")
        found = f"{count(secrets, 'secret')}, {count(len(seen) - secrets, 'piece')} of personal data"
        console.say(f"{count(len(material.pieces), 'file')} scanned: {found}", "bold red" if secrets else "bold")
    if secrets or (strict_pii and seen):
        return Exit.REFUSED
    return Exit.INCONCLUSIVE if any(entry.unread for entry in material.left_out) else Exit.DONE
