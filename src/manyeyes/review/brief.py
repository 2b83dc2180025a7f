"""Material and instructions become tasks, by way of the privacy gate."""

from manyeyes.channels.plan import Seat
from manyeyes.core.problems import StopError
from manyeyes.documents.material import Material
from manyeyes.engine.task import Task
from manyeyes.privacy.gate import Gate
from manyeyes.review.options import Options
from manyeyes.review.prompt import Instructions, user_text


class Brief:
    def __init__(self, material: Material, instructions: Instructions, options: Options, gate: Gate) -> None:
        self.material, self.instructions = material, instructions
        self._options, self._gate = options, gate
        self.whole = self._task(material)

    def room(self, seat: Seat) -> int | None:
        """The tokens of material that one call of this seat can take; None if all of it fits."""
        return None

    def tasks(self, room: int | None) -> list[Task]:
        return [self.whole]

    def _task(self, material: Material) -> Task:
        options, (name, system, question), text = self._options, self.instructions, material.render()
        user = user_text(text, question, options.marker, ask=options.ask)
        fields = {"task": "ask" if options.ask else "review", "preset": name, "question": question}
        try:
            prompt = self._gate.clear(system, user, fields | {"material": text, "marker": options.marker})
        except StopError:  # look again, in order to name the places as the user knows them
            self._gate.check(
                {**{piece.path: piece.text for piece in material.pieces}, "--question": question, name: system}
            )
            raise
        return Task(prompt, options.marker, review=not options.ask)
