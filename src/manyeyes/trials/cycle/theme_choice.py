"""The theme and the layer of the next draft. The judge, if there is one, refines both."""

from collections.abc import Mapping, Sequence

from manyeyes.trials.cycle.drafting import DraftSubject
from manyeyes.trials.cycle.themes import Theme, best_theme, groups, layer_of, open_clues
from manyeyes.trials.items.harness import items_of, read_harness
from manyeyes.trials.judge import questions as advice
from manyeyes.trials.judge.calls import Judge
from manyeyes.trials.sessions.transcripts import user_turns
from manyeyes.trials.tasks.task import TrialTask


async def choose_brief(judge: Judge, tasks: Sequence[TrialTask], rates: Mapping[str, float]) -> DraftSubject | None:
    """The judge is asked only once there is a theme, so that a barren cycle costs nothing."""
    store = judge.store
    clues = open_clues(store, tasks, rates)
    if not (theme := best_theme(store, list(groups(clues, items_of(read_harness(store)))))):
        return None
    if judge.is_on and (counted := await advice.themes(judge)).judged:
        areas = (Theme(area.area, [clue for clue in clues if clue.text in area.lessons]) for area in counted.themes)
        theme = next((area for area in areas if best_theme(store, [area])), theme)
    layer, globs = layer_of(theme)
    if judge.is_on:
        advised = await advice.layer(judge, "\n".join([theme.title, *theme.lessons]), theme.tasks)
        if advised.judged and (advised.layer == "always" or (globs and advised.layer in ("gated", "rule"))):
            layer = str(advised.layer)
    return DraftSubject(
        theme, layer, [] if layer == "always" else globs, user_turns(store, store.config.transcript_days)
    )
