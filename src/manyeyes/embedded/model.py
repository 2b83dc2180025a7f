"""Load the first model that works, and generate with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .events import Emit, WorkerError, brief
from .fetch import locate

CONTEXT_TOKENS = 4096  # The models take more, but a CPU then needs many minutes just to read the prompt.
QUANTIZATION = "Q8_0"  # Four-bit kinds take minutes to make on a CPU, at every start.
TEMPLATE_TOKENS = 12  # A generous allowance for what a chat template wraps around each message.
TEMPLATE_HEADER_TOKENS = 60

Messages = list[dict[str, str]]


@dataclass
class Reply:
    text: str
    complete: bool


class Model:
    def __init__(self, folder: Path, emit: Emit) -> None:
        from mistralrs import Runner, Which

        which: Any = Which.Plain(model_id=str(folder))
        self.runner = Runner(which=which, in_situ_quant=QUANTIZATION, token_source="none")
        self.context = min(CONTEXT_TOKENS, self.runner.max_sequence_length() or CONTEXT_TOKENS)
        self.emit = emit
        self.input_tokens = self.output_tokens = 0
        # A chat template that the engine cannot use fails here, while the next model can still be tried.
        self.generate([{"role": "user", "content": "Hi"}], max_tokens=1)

    def size(self, messages: Messages) -> int:
        return TEMPLATE_HEADER_TOKENS + sum(
            len(self.runner.tokenize_text(message["content"], False, None)) + TEMPLATE_TOKENS for message in messages
        )

    def check_fits(self, messages: Messages, max_tokens: int) -> None:
        if (needed := self.size(messages) + max_tokens) > self.context:
            needs = f"the request needs {needed} tokens with its answer"
            raise WorkerError("too_long", f"{needs}, and the embedded model takes {self.context}")

    def generate(self, messages: Messages, max_tokens: int, pattern: str | None = None) -> Reply:
        from mistralrs import ChatCompletionRequest

        self.check_fits(messages, max_tokens)
        request = ChatCompletionRequest(
            model="default",
            messages=messages,
            max_tokens=max_tokens,
            temperature=0.0,
            stream=True,
            enable_thinking=False,
            grammar=pattern,
            grammar_type="regex" if pattern else None,
        )
        chunks: Any = self.runner.send_chat_completion_request(request)
        text, finish = "", None
        for chunk in chunks:
            piece = chunk.choices[0].delta.content or ""
            text += piece
            finish = chunk.choices[0].finish_reason or finish
            self.emit({"type": "thinking", "chars": len(piece)})
            if chunk.usage:
                self.input_tokens += chunk.usage.prompt_tokens
                self.output_tokens += chunk.usage.completion_tokens
        return Reply(text, complete=finish == "stop")


def load_first(names: Sequence[str], emit: Emit) -> Model:
    """Try each model in turn, saying why one is passed over."""
    code, failures = "vendor_error", []
    for position, name in enumerate(names, 1):
        try:
            model = load(name, emit)
        except WorkerError as error:
            code = error.code
            failures.append(f"{name} {error}")
            if position < len(names):
                emit({"type": "note", "text": f"{failures[-1]}; trying {names[position]}"})
        else:
            emit({"type": "model", "model": name})
            return model
    raise WorkerError(code, "; ".join(failures) or "no model is named")


def load(name: str, emit: Emit) -> Model:
    folder = locate(name, emit)
    emit({"type": "status", "text": "loading the model"})
    try:
        return Model(folder, emit)
    except BaseException as error:  # A panic in the engine is not an Exception.
        if isinstance(error, KeyboardInterrupt):
            raise
        raise WorkerError("vendor_error", f"could not be loaded: {brief(error)}") from error
