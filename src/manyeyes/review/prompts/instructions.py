"""The words that a reviewer gets."""

from pathlib import Path
from typing import NamedTuple

from manyeyes.core.fence import fenced
from manyeyes.core.places import expand, home, shipped
from manyeyes.core.problems import bad_input, nearest
from manyeyes.documents.presets import read_preset
from manyeyes.documents.text import read_text


class Instructions(NamedTuple):
    name: str  # the preset, or the user's file
    text: str
    question: str


def presets() -> dict[str, Path]:
    """The user's own, in the home folder, come before ours."""
    return {
        path.stem: path for folder in (shipped("presets"), home() / "presets") for path in sorted(folder.glob("*.md"))
    }


def load_instructions(system: str, question: str, marker: str, *, ask: bool) -> Instructions:
    if not marker.strip(" *_`#") or "\n" in marker:
        raise bad_input("--marker must be one line of text")
    for name, words in (("the question", question), ("--marker", marker)):
        if any("\ud800" <= char <= "\udfff" for char in words):
            raise bad_input(f"{name} is not valid UTF-8", "Set the terminal to UTF-8, or use --question @FILE.")
    if question.startswith("@") and ((path := _existing_file(question[1:])) or len(question.split()) == 1):
        question = read_text(path or Path(question[1:]))
    if ask and not question.strip():
        raise bad_input("the question is empty")
    shape = read_preset("shared/ask" if ask else "shared/answer", marker)
    text = f"{_preset(system).rstrip()}\n\n{shape}" if system else shape
    return Instructions(system or "ask", text.rstrip(), question.strip())


def user_text(material: str, question: str, marker: str, *, ask: bool, remarks: str = "") -> str:
    """Opens with a line of ours, so that no CLI takes the material for a slash command."""
    blocks = ["Here is a question for you." if ask else "Here is the material for your review.", remarks]
    if question:
        blocks.append(question if ask else f"The person who asks for the review adds:\n{question}")
    if material:
        blocks.append(fenced(material))
    blocks.append(
        f"That is all. Write your {'answer' if ask else 'review'} as instructed, with {marker} as its last line."
    )
    return "\n\n".join(filter(None, blocks))


def _existing_file(words: str) -> Path | None:
    try:
        path = expand(words)
        return path if path.exists() and not path.is_dir() else None
    except (OSError, RuntimeError):  # too long for a file's name, or ~ and no such user
        return None


def _preset(system: str) -> str:
    known = presets()
    path = known.get(system) or _existing_file(system)
    if not path:
        if len(system.split()) > 3:  # the instructions themselves, which must stay out of the log
            raise bad_input("--system takes a preset or a file, not text", "Put it in a file, or use --question.")
        raise bad_input(f"--system {system} is neither a preset nor a file. {nearest(system, known)}")
    text = read_text(path)
    if not text.strip():
        raise bad_input(f"--system {system} is empty")
    return text
