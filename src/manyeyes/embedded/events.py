"""What the worker tells its parent."""

from collections.abc import Callable

Emit = Callable[[dict[str, object]], None]

MOST_MESSAGE_CHARS = 200


class WorkerError(Exception):
    """A failure that the parent reports under one of its problem codes."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def short_message(error: BaseException) -> str:
    """The start of an error's message on one line, or the name of its type if it has none."""
    message = one_line(str(error))
    return message[:MOST_MESSAGE_CHARS] or type(error).__name__


def one_line(text: str) -> str:
    return " ".join(text.split())
