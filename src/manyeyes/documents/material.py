"""What is under review."""

from dataclasses import dataclass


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
