"""Material and instructions become tasks, by way of the privacy gate."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from manyeyes.channels.plan import Seat
from manyeyes.core.tokens import BYTES_A_TOKEN, likely_tokens, prompt_room
from manyeyes.core.wording import count, some_of
from manyeyes.documents.material import Material, Piece
from manyeyes.documents.parts import split
from manyeyes.engine.assignment import Assignment
from manyeyes.engine.task import QUICK_ANSWER, REVIEW, Part, Task
from manyeyes.findings.parse import can_be_weighed
from manyeyes.privacy.gate import Gate, Sighting, numbered
from manyeyes.privacy.terms import find_terms
from manyeyes.review.options import Options
from manyeyes.review.prompts.instructions import Instructions, user_text

SMALLEST_PART = 1_000  # bytes


class PromptBuilder:
    """`material` and `instructions` hold no secret, and are otherwise the user's own; tasks hold the masked copy."""

    def __init__(self, material: Material, instructions: Instructions, options: Options, gate: Gate) -> None:
        self.gate, self._options = gate, options
        self.masked_secrets: list[tuple[Piece, Sighting]] = []
        if gate.policy.mask_secrets:
            self.masked_secrets = [
                (p, seen) for p in material.pieces for seen in gate.sightings(p.text, personal=False)
            ]
            material, instructions = _mapped(material, instructions, gate.without_secrets)
        self.material, self.instructions = _without_secret_names(material, gate), instructions
        material = self.material
        own = {"--question": instructions.question, instructions.name: instructions.text}
        gate.check(
            [*((p.text, p.where) for p in material.pieces), *((text, numbered(name)) for name, text in own.items())]
        )
        gate.masks.reserve("\n".join([material.render(), *own.values()]))
        self._sent, self._told = _mapped(material, instructions, gate.masks.mask)
        self.whole = self._task(self._sent, Part())
        self._overhead = self.whole.tokens - likely_tokens(self._sent.render()) + 100  # with the words about the part
        self._cuts: dict[int | None, list[Task]] = {None: [self.whole]}

    def room(self, seat: Seat) -> int | None:
        """The bytes of material that one call can take on every route of this seat; None if all of it fits."""
        rooms = [prompt_room(route.context_tokens, route.max_tokens) for route in seat.routes if route.context_tokens]
        if not rooms or self.whole.tokens <= min(rooms) or not self.material.pieces:
            return None
        return max(SMALLEST_PART, int((min(rooms) - self._overhead) * BYTES_A_TOKEN))

    def tasks(self, room: int | None) -> list[Task]:
        if room not in self._cuts:
            parts = split(self._sent, room or 0)
            self._cuts[room] = [self._task(part, Part(number, len(parts))) for number, part in enumerate(parts, 1)]
        return self._cuts[room]

    def lanes(self, seat: Seat, room: int | None) -> list[Assignment]:
        options = self._options
        gated = options.fail_on and not options.ask and not seat.channel.never_read
        usable = can_be_weighed if gated else None
        return [Assignment(seat, task, seat.channel.name, room, usable=usable) for task in self.tasks(room)]

    def notes(self) -> Iterator[str]:
        """What the user should know about the copy that is sent."""
        yield from self.material.notes
        if self.masked_secrets:
            places = [f"{seen.kind} at {piece.where(seen.line)}" for piece, seen in self.masked_secrets]
            yield f"{count(len(places), 'secret')} masked: {some_of(places)}"
        lists = (term for term in self._options.policy.terms if "," in term)
        if not all(find_terms(f"{self.material.render()}\n{self.instructions.question}", [term]) for term in lists):
            yield "a --mask term with a comma in it was not found; give each name its own --mask"
        if counts := self.gate.masks.counts():
            kinds = ", ".join(f"{number} {kind}" for kind, number in counts.items())
            yield f"masked in the sent copy and restored in the answers: {kinds}"

    def _task(self, material: Material, part: Part) -> Task:
        options, (name, system, question) = self._options, self._told
        remarks = [f"About the material: {note}" for note in material.notes[:20]]
        if part[1] > 1:
            remarks.append(
                f"This is part {part[0]} of {part[1]}: {material.name}. The other parts are reviewed separately, so do "
                "not report that it begins or ends abruptly, or that something which may be in them is missing."
            )
        user = user_text(material.render(), question, options.marker, ask=options.ask, remarks="\n".join(remarks))
        fields = {
            "task": "ask" if options.ask else "review",
            "preset": name,
            "question": question,
            "marker": options.marker,
        }
        covers = self.gate.masks.restore(material.name) if part[1] > 1 else ""
        expects = QUICK_ANSWER if options.ask else REVIEW
        return Task(self.gate.clear_masked(system, user, fields), expects, options.marker, part, covers)


def _without_secret_names(material: Material, gate: Gate) -> Material:
    """These names are saved with the round, although no reviewer needs them."""
    left_out = tuple(entry._replace(path=gate.hide_secrets(entry.path)) for entry in material.left_out)
    name, subject = gate.hide_secrets(material.name), gate.hide_secrets(material.subject)
    return replace(material, name=name, subject=subject, left_out=left_out)


def _mapped(
    material: Material, instructions: Instructions, change: Callable[[str], str]
) -> tuple[Material, Instructions]:
    pieces = tuple(replace(piece, path=change(piece.path), text=change(piece.text)) for piece in material.pieces)
    changed = replace(material, pieces=pieces, notes=tuple(map(change, material.notes)))
    return changed, instructions._replace(text=change(instructions.text), question=change(instructions.question))
