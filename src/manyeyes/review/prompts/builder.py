"""Material and instructions become tasks, by way of the privacy gate."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from manyeyes.answers.parse import has_findings_or_all_clear
from manyeyes.channels.plan import Seat
from manyeyes.core.tokens import BYTES_A_TOKEN, likely_tokens, prompt_room
from manyeyes.core.wording import count, some_of
from manyeyes.documents.material import Material, Piece, Support
from manyeyes.documents.parts import split
from manyeyes.engine.assignment import Assignment
from manyeyes.engine.task import QUICK_ANSWER, REVIEW, WHOLE, Part, Task
from manyeyes.privacy.gate import Gate, NameLine, Sighting, numbered
from manyeyes.privacy.terms import find_terms
from manyeyes.review.options import Options
from manyeyes.review.prompts.instructions import Instructions
from manyeyes.review.prompts.request import request_text

SMALLEST_PART = 1_000  # bytes
PART_REMARK_TOKENS = 100

Rewrite = Callable[[str], str]


class MaskedSecret(NamedTuple):
    piece: Piece
    sighting: Sighting


class PromptBuilder:
    """`material` and `instructions` hold no secret, and are otherwise the user's own. Tasks hold the masked copy.

    Everything is checked and masked whole, before it is cut into parts, since half a secret cannot be recognised.
    """

    def __init__(self, material: Material, instructions: Instructions, options: Options, gate: Gate) -> None:
        self.gate = gate
        self._options = options

        self.masked_secrets: list[MaskedSecret] = []
        if gate.policy.mask_secrets:
            self.masked_secrets = _secrets_in(material, gate)
            material = _rewrite_material(material, gate.hide_secrets)
            instructions = _rewrite_instructions(instructions, gate.hide_secrets)
        self.material = _without_secrets_around(material, gate)
        self.instructions = instructions
        self._check_and_reserve()

        self._masked_material = _rewrite_material(self.material, gate.masks.mask)
        self._masked_instructions = _rewrite_instructions(instructions, gate.masks.mask)
        self._whole = self._task(self._masked_material, WHOLE)
        self._tasks_by_room: dict[int | None, list[Task]] = {None: [self._whole]}

    def room(self, seat: Seat) -> int | None:
        """The bytes of material that one call can take on every route of this seat; None if all of it fits."""
        rooms = []
        for route in seat.routes:
            if route.context_tokens:
                rooms.append(prompt_room(route.context_tokens, route.max_tokens))
        if not rooms or not self.material.pieces or self._whole.tokens <= min(rooms):
            return None
        tokens_for_material = min(rooms) - self._tokens_around_material
        return max(SMALLEST_PART, int(tokens_for_material * BYTES_A_TOKEN))

    def tasks(self, room: int | None) -> list[Task]:
        """One for each part, when the material is cut to that size."""
        if room not in self._tasks_by_room:
            parts = split(self._masked_material, room or 0)
            tasks = []
            for number, part in enumerate(parts, 1):
                tasks.append(self._task(part, Part(number, len(parts))))
            self._tasks_by_room[room] = tasks
        return self._tasks_by_room[room]

    def assignments(self, seat: Seat, room: int | None) -> list[Assignment]:
        options = self._options
        channel = seat.channel
        usable = None
        if options.fail_on and not options.ask and not channel.never_read:
            usable = has_findings_or_all_clear
        return [Assignment(seat, task, channel.name, room, usable=usable) for task in self.tasks(room)]

    @property
    def notes(self) -> list[str]:
        """What the user should know about the copy that is sent."""
        notes = list(self.material.notes)
        if self.masked_secrets:
            places = []
            for piece, sighting in self.masked_secrets:
                places.append(f"{sighting.kind} at {piece.where(sighting.line)}")
            notes.append(f"{count(len(places), 'secret')} masked: {some_of(places)}")
        if self._has_list_for_a_term:
            notes.append("a --mask term with a comma in it was not found; give each name its own --mask")
        masked = self.gate.masks.counts()
        if masked:
            kinds = ", ".join(f"{number} {kind}" for kind, number in masked.items())
            notes.append(f"masked in the sent copy and restored in the answers: {kinds}")
        return notes

    @cached_property
    def _has_list_for_a_term(self) -> bool:
        for term in self._options.policy.terms:
            if "," not in term:
                continue
            text = f"{self.material.render()}\n{self.instructions.question}"
            if not find_terms(text, [term]):
                return True
        return False

    @cached_property
    def _tokens_around_material(self) -> int:
        material_tokens = likely_tokens(self._masked_material.render())
        return self._whole.tokens - material_tokens + PART_REMARK_TOKENS

    def _check_and_reserve(self) -> None:
        """Refuses what the policy forbids, and keeps the texts' own placeholders from being issued."""
        material = self.material
        instructions = self.instructions
        sources: list[tuple[str, NameLine]] = [(piece.text, piece.where) for piece in material.pieces]
        for support in material.support:
            sources.append((support.piece.text, support.piece.where))
        sources.append((instructions.question, numbered("--question")))
        sources.append((instructions.text, numbered(instructions.name)))
        self.gate.check(sources)

        texts = [material.render(), instructions.question, instructions.text]
        texts += [support.render() for support in material.support]
        self.gate.masks.reserve("\n".join(texts))

    def _task(self, material: Material, part: Part) -> Task:
        options = self._options
        instructions = self._masked_instructions
        request = request_text(material, instructions.question, options.marker, ask=options.ask, part=part)
        fields = {
            "task": "ask" if options.ask else "review",
            "preset": instructions.name,
            "question": instructions.question,
            "marker": options.marker,
        }
        prompt = self.gate.clear_masked(instructions.text, request, fields)
        expects = QUICK_ANSWER if options.ask else REVIEW
        covers = ""
        if part.of > 1:
            covers = self.gate.masks.restore(material.name)
        return Task(prompt, expects, options.marker, part, covers)


def _secrets_in(material: Material, gate: Gate) -> list[MaskedSecret]:
    secrets = []
    for piece in material.pieces:
        for sighting in gate.sightings(piece.text, personal=False):
            secrets.append(MaskedSecret(piece, sighting))
    return secrets


def _without_secrets_around(material: Material, gate: Gate) -> Material:
    """In what is not under review a secret is hidden whatever the policy, since nobody needs to see it.

    The names are saved with the round, although they are not sent.
    """
    hide = gate.hide_secrets
    left_out = [file._replace(path=hide(file.path)) for file in material.left_out]
    return replace(
        material,
        name=hide(material.name),
        subject=hide(material.subject),
        left_out=tuple(left_out),
        support=_rewrite_support(material.support, hide),
    )


def _rewrite_material(material: Material, rewrite: Rewrite) -> Material:
    """Every text of it that is sent."""
    pieces = [_rewrite_piece(piece, rewrite) for piece in material.pieces]
    return replace(
        material,
        pieces=tuple(pieces),
        notes=tuple(map(rewrite, material.notes)),
        support=_rewrite_support(material.support, rewrite),
    )


def _rewrite_support(all_support: tuple[Support, ...], rewrite: Rewrite) -> tuple[Support, ...]:
    rewritten = []
    for support in all_support:
        piece = _rewrite_piece(support.piece, rewrite)
        rewritten.append(Support(support.role, piece, rewrite(support.why)))
    return tuple(rewritten)


def _rewrite_piece(piece: Piece, rewrite: Rewrite) -> Piece:
    return replace(piece, path=rewrite(piece.path), text=rewrite(piece.text))


def _rewrite_instructions(instructions: Instructions, rewrite: Rewrite) -> Instructions:
    return replace(instructions, text=rewrite(instructions.text), question=rewrite(instructions.question))
