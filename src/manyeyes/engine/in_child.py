"""One attempt through a child process."""

import asyncio
import errno
import tempfile
from collections.abc import Callable
from pathlib import Path

from manyeyes.agents import adapter_for
from manyeyes.agents.base import AgentDecoder, AgentRequest
from manyeyes.core.answer import split_marker
from manyeyes.core.channel import Channel
from manyeyes.core.events import Fault
from manyeyes.core.files import write_whole
from manyeyes.core.lines import MAX_LINE_BYTES, LineSplitter, LineTooLongError
from manyeyes.core.patterns import lazy
from manyeyes.drivers.process import STDOUT, Child, spawn
from manyeyes.engine.reply import Reply
from manyeyes.engine.task import Task

LINGER_SECONDS = 3  # of silence after a whole answer
FAULT_SECONDS = 0.3  # for the usage and the reason that follow a fault
STDERR_LINES = 40
_ESCAPES = lazy(r"\x1b\[[0-9;?]*[A-Za-z]")


async def converse(
    program: str,
    channel: Channel,
    task: Task,
    env: dict[str, str],
    version: str,
    reply: Reply,
    is_whole: Callable[[], bool],
) -> None:
    adapter = adapter_for(channel)
    try:
        with tempfile.TemporaryDirectory(prefix="manyeyes-", ignore_cleanup_errors=True) as folder:
            cwd, scratch = Path(folder, "work"), Path(folder, "private")
            cwd.mkdir()
            scratch.mkdir()
            if place := task.workplace:
                cwd, env = place.folder, env | dict(place.env)
            prompt = task.prompt
            job = AgentRequest(
                channel, prompt.system, prompt.user, cwd, scratch, env, prompt.fields, version, bool(place)
            )
            launch = adapter.launch(job)
            for path, content in launch.files.items():
                write_whole(path, content, private=True)
            stdin = launch.stdin.encode("utf-8", "replace")
            async with spawn([program, *launch.args], cwd=cwd, env=env | dict(launch.env), stdin=stdin) as child:
                reply.accepted = True
                await _listen(child, adapter.decoder(), task, reply, is_whole)
    except LineTooLongError:
        reply.fail(Fault("overflow", f"one line of its output passed {MAX_LINE_BYTES // 10**6} MB"))
    except OSError as error:
        reply.fail(_start_fault(program, error))


def _start_fault(program: str, error: OSError) -> Fault:
    if error.errno == errno.E2BIG:
        detail = f"the prompt does not fit on the command line of {Path(program).name}, so nothing was sent"
        return Fault("too_long", detail, fix="Split the document, or use another channel.")
    code = "disk" if error.errno in (errno.ENOSPC, errno.EROFS) else "no_binary"
    return Fault(code, f"cannot start {program}: {error.strerror}")


async def _listen(child: Child, decoder: AgentDecoder, task: Task, reply: Reply, is_whole: Callable[[], bool]) -> None:
    out, err, stderr = LineSplitter(), LineSplitter(), list[str]()

    def take_stderr(lines: list[str]) -> None:
        for line in (_ESCAPES.sub("", line) for line in lines if line.strip()):
            reply.take(decoder.stderr_line(line))
            stderr.append(line if len(line) < 20_000 else "(a very long line)")
        del stderr[:-STDERR_LINES]

    def seems_done() -> bool:
        said = reply.tail + decoder.unfinished(out.peek())
        return reply.ended or (not task.workplace and split_marker(said, task.marker)[1])

    try:
        async with asyncio.timeout(None) as patience:
            while chunk := await child.read():
                reply.received(len(chunk[1]))
                if chunk[0] == STDOUT:
                    reply.take(event for line in out.feed(chunk[1]) for event in decoder.line(line))
                else:
                    take_stderr(err.feed(chunk[1]))
                now = asyncio.get_running_loop().time()
                if reply.fault:
                    if reply.fault.code == "overflow":
                        return
                    patience.reschedule(min(patience.when() or now + 1, now + FAULT_SECONDS))
                elif chunk[0] == STDOUT and not (reply.ended and patience.when()):
                    patience.reschedule(now + LINGER_SECONDS if seems_done() else None)
    except TimeoutError:
        reply.take(event for line in out.flush() for event in decoder.line(line))
        if reply.fault:
            return
        if not reply.ended and not is_whole():  # the marker was that of an echoed prompt
            await _listen(child, decoder, task, reply, is_whole)
        else:
            reply.note("LINGERED: it had answered but did not exit, and was ended")
        return
    finally:
        reply.take(event for line in out.flush() for event in decoder.line(line))
    take_stderr(err.flush())
    if not (reply.ended or reply.fault):
        reply.take(decoder.exited(child.exit_code, "\n".join(stderr)))
