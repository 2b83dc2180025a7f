"""Serve one request: load a model, then review or answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from .events import Emit, WorkerError, short_message
from .model import CONTEXT_TOKENS, Model, load_first
from .prompts import question_chat
from .review import review

ANSWER_TOKENS = 500
MOST_CHARS_PER_TOKEN = 8
PACKAGES = ("mistralrs", "huggingface_hub")


@dataclass(frozen=True, kw_only=True)
class WorkerRequest:
    task: str  # "ask" or "review"
    models: Sequence[str]  # in the order in which they are tried
    marker: str  # what ends a complete answer
    material: str
    preset: str
    question: str


def serve(raw_request: bytes, emit: Emit) -> bool:
    """Emit the events for one request, ending in `end` or `error`. Return whether it succeeded."""
    try:
        request = parse_request(raw_request)
        check_possible(request)
        model = load_first(request.models, emit)
        respond(model, request, emit)
    except WorkerError as error:
        emit({"type": "error", "code": error.code, "detail": str(error)})
        return False
    except BaseException as error:  # A panic in the engine is not an Exception.
        detail = f"{type(error).__name__}: {short_message(error)}"
        emit({"type": "error", "code": "vendor_error", "detail": detail})
        return False
    emit({"type": "end"})
    return True


def parse_request(raw_request: bytes) -> WorkerRequest:
    fields = json.loads(raw_request)
    return WorkerRequest(
        task=fields["task"],
        models=fields["models"],
        marker=fields["marker"],
        material=fields.get("material", ""),
        preset=fields.get("preset", "general"),
        question=fields.get("question", ""),
    )


def check_possible(request: WorkerRequest) -> None:
    """Refuse a hopeless request before gigabytes are downloaded for it."""
    # A review cuts its material into sections; a question needs all of it in view at once.
    size = len(request.question)
    if request.task == "ask":
        size += len(request.material)
    if size > CONTEXT_TOKENS * MOST_CHARS_PER_TOKEN:
        raise WorkerError("too_long", f"{size} characters do not fit the embedded model's {CONTEXT_TOKENS} tokens")
    for package in PACKAGES:
        if find_spec(package) is None:
            raise WorkerError("no_binary", f"{package} is not installed: install manyeyes with its `embedded` extra")


def respond(model: Model, request: WorkerRequest, emit: Emit) -> None:
    if request.task == "ask":
        emit({"type": "status", "text": "answering"})
        chat = question_chat(request.material, request.question)
        answer = model.generate(chat, ANSWER_TOKENS)
    else:
        answer = review(model, request.material, request.preset, request.question, emit)

    text = answer.text.strip()
    if answer.complete:
        text += f"\n\n{request.marker}"
    emit({"type": "text", "text": text + "\n"})
    emit({"type": "usage", "input": model.input_tokens, "output": model.output_tokens})
    if not answer.complete:
        raise WorkerError("truncated", "the model reached its output limit before it finished")
