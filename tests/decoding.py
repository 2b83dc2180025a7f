"""A program's output, taken through its decoder to the verdict."""

import json
from types import SimpleNamespace

from manyeyes.agents import AGENTS
from manyeyes.core.channel import Channel
from manyeyes.engine.acceptance import weigh
from manyeyes.engine.reply import Reply
from manyeyes.engine.task import Task
from manyeyes.privacy.gate import Gate


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def verdict_on(agent, stdout, stderr="", exit_code=0):
    decoder, reply = AGENTS[agent].decoder(), Reply()
    for line in stderr.splitlines():
        reply.take(decoder.stderr_line(line))
    for line in stdout.splitlines():
        reply.take(decoder.line(line))
    if not (reply.ended or reply.fault):
        reply.take(decoder.exited(exit_code, stderr))
    task = Task(Gate({}).clear("Review it.", "The material."))
    return weigh(Channel(agent, agent, "subscription", agent=agent), task, reply)


def fake_agent(rig, name, stdout, version="1.0.0", answers=None):
    """Installs a program that prints this. Returns a function that tells how it was last called for a review."""
    seen = rig.folder / f"{name}-call.json"
    answers = {"--version": version, "--help": "", "chat --help": ""} | (answers or {})
    rig.program(
        name,
        f"""
        import json, os, pathlib, sys
        args = sys.argv[1:]
        if " ".join(args) in {answers!r}:
            sys.exit(print({answers!r}[" ".join(args)]))
        files = [open(arg).read() for arg in args if os.path.isfile(arg)]
        call = dict(args=args, env=dict(os.environ), stdin=sys.stdin.read(), files=files)
        pathlib.Path({str(seen)!r}).write_text(json.dumps(call))
        print({stdout!r})
        """,
    )
    return lambda: SimpleNamespace(**json.loads(seen.read_text())) if seen.exists() else None
