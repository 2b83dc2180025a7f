"""The task types, the roles, and the form that each type's answer should have."""

import re

from manyeyes.state.queue import QueuedTask

CODE_TYPES = ("code_implementation", "refactor", "test_generation", "alternate_implementation")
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
    "overseer": ("Errors", "Contradictions"),
}
TYPES = tuple(SECTIONS)
ROLES = ("plan", "review", "implement", "oversee")
ANSWER = "answer"  # the one role of a task that writes no code
_ROLE_TYPES = {"plan": "planning", "review": "code_review", "oversee": "overseer"}


def roles_of(entry: QueuedTask) -> list[str]:
    return entry.options.get("phases") or (["implement", "oversee"] if entry.type in CODE_TYPES else [ANSWER])


def type_of(entry: QueuedTask, role: str) -> str:
    return _ROLE_TYPES.get(role, entry.type)


def missing_sections(task_type: str, text: str) -> list[str]:
    def opens_a_line(name: str) -> bool:
        return bool(re.search(rf"(?im)^[\W\d]{{0,12}}(?:\w+ )?{name.removesuffix('s')}", text))

    return [name for name in SECTIONS[task_type] if not opens_a_line(name)]


def contract_score(task_type: str, text: str) -> float:
    """The share of the required sections that are present."""
    required = len(SECTIONS[task_type])
    return round(1 - len(missing_sections(task_type, text)) / required, 2) if required else 1.0
