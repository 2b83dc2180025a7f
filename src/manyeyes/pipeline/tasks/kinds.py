"""The task types, the phases, and the form that each type's answer should have."""

import re

from manyeyes.pipeline.tasks.stored_options import stored_options
from manyeyes.state.queue import QueuedTask

# A role is a phase that a model takes.
PLAN = "plan"
REVIEW = "review"
IMPLEMENT = "implement"
OVERSEE = "oversee"
ROLES = (PLAN, REVIEW, IMPLEMENT, OVERSEE)
ANSWER = "answer"  # the one role of a task that writes no code

# These two phases call no model.
COLLECT = "collect"  # turns the implementer's work into a patch
TEST = "test"

CODE_TYPES = ("code_implementation", "refactor", "test_generation", "alternate_implementation")
OVERSEER_TYPE = "overseer"  # its answer must hold a verdict
SECTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(CODE_TYPES, ()),
    "planning": ("Steps", "Design notes", "Dependencies", "Risks"),
    "architecture_review": ("Structure", "Problems", "Recommendations"),
    "risk_analysis": ("Risks", "Likelihood", "Impact", "Mitigations"),
    "code_review": ("Bugs", "Edge cases", "Regressions", "Corrections"),
    "research": ("Findings", "Sources", "Open questions"),
    "critique": ("Strengths", "Weaknesses", "Suggestions"),
    "synthesis": ("Agreements", "Disagreements", "Conclusion"),
    "validation": ("Checks", "Failures", "Conclusion"),
    "supervisor_review": ("Progress", "Problems", "Next steps"),
    OVERSEER_TYPE: ("Errors", "Contradictions"),
}
TYPES = tuple(SECTIONS)
_TYPE_OF_ROLE = {PLAN: "planning", REVIEW: "code_review", OVERSEE: OVERSEER_TYPE}


def roles_of(task: QueuedTask) -> list[str]:
    """Those that `start` chose, or else those of the task's type."""
    chosen = stored_options(task).phases
    if chosen:
        return chosen
    if task.type in CODE_TYPES:
        return [IMPLEMENT, OVERSEE]
    return [ANSWER]


def type_of(task: QueuedTask, role: str) -> str:
    """The type that decides this role's vendor, model and headings."""
    return _TYPE_OF_ROLE.get(role, task.type)


def missing_sections(task_type: str, text: str) -> list[str]:
    """A heading counts in the singular too, and after markup, a number or one word, as in "2. Main risk"."""
    missing = []
    for name in SECTIONS[task_type]:
        singular = name.removesuffix("s")
        if not re.search(rf"(?im)^[\W\d]{{0,12}}(?:\w+ )?{singular}", text):
            missing.append(name)
    return missing


def contract_score(task_type: str, text: str) -> float:
    """The share of the required sections that are present."""
    required = SECTIONS[task_type]
    if not required:
        return 1.0
    missing = missing_sections(task_type, text)
    return round(1 - len(missing) / len(required), 2)
