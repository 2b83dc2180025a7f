"""Only the engine makes a call, keeps a ledger, decides on a fallback or learns of a used-up allowance.

import-linter keeps the engine's inner modules to itself. This looks for the ways round it.
"""

import ast

import pytest
from source_code import offences

ENGINES_OWN = ("Call", "Ledger", "after_failure", "may_follow", "learn", "reserve", "settle")


def engine_work(tree):
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        *owners, name = ast.unparse(node.func).split(".")
        if name in ENGINES_OWN and "masks" not in owners and (owners or name != "reserve"):
            yield node


def walks_over_standbys(tree):
    """A function that both asks a model and looks at a seat's other routes."""
    for function in ast.walk(tree):
        if isinstance(function, ast.AsyncFunctionDef):
            attributes = {node.attr for node in ast.walk(function) if isinstance(node, ast.Attribute)}
            if "ask" in attributes and attributes & {"standbys", "routes", "fallback"}:
                yield function


def test_nothing_else_does_the_engines_work():
    assert offences(engine_work, allowed=["engine/", "privacy/"]) == []


def test_no_workflow_has_a_fallback_loop():
    assert offences(walks_over_standbys, allowed=["engine/"]) == []


@pytest.mark.parametrize("code", ["Ledger(2)", "quota.learn(outcome)", "engine.ledger.reserve(channel, 9)"])
def test_a_second_ledger_would_be_noticed(code):
    assert list(engine_work(ast.parse(code)))


def test_a_fallback_loop_would_be_noticed():
    code = "async def f():\n    for route in seat.routes:\n        await engine.ask(Seat(route), task)"
    assert list(walks_over_standbys(ast.parse(code)))
