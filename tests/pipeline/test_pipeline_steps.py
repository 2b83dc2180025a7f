"""A step is written back exactly as the release stored it, since approvals hash that JSON."""

import json

import pytest

from manyeyes.pipeline.tasks.steps import last_step, replace_last_step
from manyeyes.state.queue import QueuedTask

ANSWERED = {"phase": "plan", "ok": True, "channel": "a", "model": None, "text": "x", "seconds": 0, "cost_usd": 0}
IMPLEMENTED = ANSWERED | {"phase": "implement", "seconds": 1.0, "cost_usd": None, "in_place": False}
PROBLEM = {"code": "secret", "channel": None, "detail": "d", "likely_cause": "c", "suggested_fix": "f"}
STORED_STEPS = [
    ANSWERED,
    ANSWERED | {"phase": "oversee", "cost_usd": 0.25, "verdict": "APPROVE", "ruling": "NEEDS_REVISION"},
    IMPLEMENTED,
    IMPLEMENTED | {"ok": False, "problem": PROBLEM},
    IMPLEMENTED | {"patch": "+caf\udce9\n", "files": ["a.py"], "deleted": []},
    {"phase": "test", "ok": True, "command": "make", "text": "", "exit_code": None, "offline": False, "seconds": 9.5},
    {"phase": "review", "text": "", "ok": False, "problem": PROBLEM},
]


@pytest.mark.parametrize("stored", STORED_STEPS)
def test_a_step_keeps_its_fields_their_order_and_their_types(stored):
    task = QueuedTask("refactor", "x", "/", steps=[stored])

    replace_last_step(task, last_step(task))

    assert json.dumps(task.steps) == json.dumps([stored])
