"""What is under review."""

from dataclasses import asdict, dataclass

from manyeyes.core.lookup import Json


@dataclass(frozen=True)
class Piece:
    path: str
    text: str

    def render(self) -> str:
        return f"=== FILE: {self.path} ===\n{self.text}"


@dataclass(frozen=True)
class Material:
    name: str
    pieces: tuple[Piece, ...] = ()

    def render(self) -> str:
        return "\n".join(piece.render() for piece in self.pieces)

    def as_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Json) -> "Material":
        return cls(data["name"], tuple(Piece(**piece) for piece in data["pieces"]))
