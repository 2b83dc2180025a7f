"""How a task's run ended, and what a command then prints and returns."""

from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem
from manyeyes.core.wording import printable
from manyeyes.pipeline.tasks.claims import STOPPED
from manyeyes.pipeline.tasks.kinds import ANSWER
from manyeyes.pipeline.tasks.steps import latest_answer
from manyeyes.pipeline.tasks.task_json import task_json
from manyeyes.pipeline.tasks.view import say_summary
from manyeyes.record.console import Console
from manyeyes.state.queue import QueuedTask


class TaskEnding(NamedTuple):
    exit_code: Exit
    problems: Sequence[Problem] = ()

    @property
    def was_stopped(self) -> bool:
        return any(problem.code == STOPPED.code for problem in self.problems)


class PipelineReport(NamedTuple):
    document: Json  # what --json prints
    exit_code: Exit


def report_task(task: QueuedTask, ending: TaskEnding, console: Console) -> PipelineReport:
    for problem in ending.problems:
        console.problem(problem)
    answer = latest_answer(task, ANSWER)
    if answer:
        console.show(f"\n{printable(answer.text.strip())}")
    if task.steps:
        console.say()
    say_summary(task, console)

    problems = [problem.as_json() for problem in ending.problems]
    return PipelineReport({**task_json(task), "problems": problems}, ending.exit_code)
