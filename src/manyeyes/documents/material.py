"""What is under review, and where each line of it comes from."""

from bisect import bisect_right
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from manyeyes.core.lookup import Json

Kind = Literal["text", "diff", "word", "pdf", "notebook"]


class Place(NamedTuple):
    """Holds from line `start` of a piece's text (counted from 0) until the next place."""

    start: int
    line: int | None = None  # in the user's file; it counts up through the run
    label: str = ""  # such as "page 3", "clause 4.2", "paragraph 12" or "cell 5"
    removed: bool = False  # in a diff: `line` is that of the old file


@dataclass(frozen=True)
class Piece:
    path: str
    text: str  # with LF line ends
    kind: Kind = "text"
    places: tuple[Place, ...] = (Place(0, 1),)

    def place_at(self, index: int) -> Place:
        run = self.places[max(0, bisect_right(self.places, index, key=lambda place: place.start) - 1)]
        return run._replace(start=index, line=None if run.line is None else run.line + max(0, index - run.start))

    def where(self, index: int) -> str:
        place = self.place_at(index)
        return (
            f"{self.path}, {place.label}" if place.label else f"{self.path}:{place.line}" if place.line else self.path
        )

    def render(self) -> str:
        return f"=== FILE: {self.path} ===\n{self.text}"


class LeftOut(NamedTuple):
    path: str
    reason: str
    unread: bool = False  # it holds something that should have been reviewed, so the round is inconclusive


@dataclass(frozen=True)
class Material:
    name: str
    pieces: tuple[Piece, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()  # for the user and the reviewers, such as that changes were tracked; no content
    root: str = ""  # the folder that relative paths start from
    subject: str = ""  # the same for every review of "the same material", such as the same files or the same branch
    pull: str = ""  # the pull request, as the user named it

    def render(self) -> str:
        return "\n".join(piece.render() for piece in self.pieces)

    def as_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Json) -> "Material":
        pieces = (Piece(**piece | {"places": tuple(Place(*p) for p in piece["places"])}) for piece in data["pieces"])
        left_out = (LeftOut(*entry) for entry in data["left_out"])
        parts: Json = {"pieces": tuple(pieces), "left_out": tuple(left_out), "notes": tuple(data["notes"])}
        return cls(**data | parts)
