"""Any program that reads the prompt on stdin and prints the answer."""

from collections.abc import Iterator

from manyeyes.agents.base import Adapter, Decoder, Job, Launch, exit_fault
from manyeyes.core.events import End, Event, Text


def launch(job: Job) -> Launch:
    return Launch(job.channel.command[1:], stdin="\n\n".join(filter(None, [job.system, job.user])))


class CommandDecoder(Decoder):
    def line(self, line: str) -> Iterator[Event]:
        yield Text(line + "\n")

    def unfinished(self, line: str) -> str:
        return line

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        if exit_code:
            yield exit_fault(exit_code, stderr)
        yield End(f"exit {exit_code}")


ADAPTER = Adapter(launch=launch, decoder=CommandDecoder)
