"""Any program that reads the prompt on stdin and prints the answer."""

from collections.abc import Iterator

from manyeyes.agents.base import Adapter, AgentDecoder, AgentRequest, Launch, join_paragraphs
from manyeyes.agents.faults import exit_fault
from manyeyes.core.events import End, Event, Text


def launch(request: AgentRequest) -> Launch:
    args = request.channel.command[1:]  # the first word is the program
    return Launch(args, stdin=join_paragraphs(request.system, request.user))


class CommandDecoder(AgentDecoder):
    def line(self, line: str) -> Iterator[Event]:
        yield Text(line + "\n")

    def unfinished(self, line: str) -> str:
        return line

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        if exit_code:
            yield exit_fault(exit_code, stderr)
        yield End(f"exit {exit_code}", exit_code)


ADAPTER = Adapter(launch=launch, decoder=CommandDecoder)
