"""What the worker tells its parent."""

from collections.abc import Callable

Emit = Callable[[dict[str, object]], None]


class WorkerError(Exception):
    """A failure that the parent reports under one of its problem codes."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def brief(error: BaseException) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
