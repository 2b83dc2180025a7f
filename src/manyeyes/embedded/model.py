"""Load the first model that works, and generate with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .events import Emit, WorkerError, short_message
from .fetch import locate

CONTEXT_TOKENS = 4096  # The models take more, but a CPU then needs many minutes just to read the prompt.
QUANTIZATION = "Q8_0"  # Four-bit kinds take minutes to make on a CPU, at every start.
TEMPLATE_TOKENS = 12  # A generous allowance for what a chat template wraps around each message.
TEMPLATE_HEADER_TOKENS = 60

Chat = list[dict[str, str]]  # Messages as the engine takes them.


def message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


@dataclass
class GeneratedText:
    text: str
    complete: bool  # False if the output limit cut it off.


class Model:
    def __init__(self, folder: Path, emit: Emit) -> None:
        from mistralrs import Runner, Which

        which: Any = Which.Plain(model_id=str(folder))
        self.runner = Runner(which=which, in_situ_quant=QUANTIZATION, token_source="none")
        own_limit = self.runner.max_sequence_length() or CONTEXT_TOKENS
        self.context_tokens = min(CONTEXT_TOKENS, own_limit)
        self.emit = emit
        self.input_tokens = 0
        self.output_tokens = 0
        # A chat template that the engine cannot use fails here, while the next model can still be tried.
        self.generate([message("user", "Hi")], max_tokens=1)

    def count_tokens(self, chat: Chat) -> int:
        total = TEMPLATE_HEADER_TOKENS
        for turn in chat:
            tokens = self.runner.tokenize_text(turn["content"], False, None)
            total += len(tokens) + TEMPLATE_TOKENS
        return total

    def fits(self, chat: Chat, max_tokens: int) -> bool:
        return self.count_tokens(chat) + max_tokens <= self.context_tokens

    def check_fits(self, chat: Chat, max_tokens: int) -> None:
        if self.fits(chat, max_tokens):
            return
        needed = self.count_tokens(chat) + max_tokens
        raise WorkerError(
            "too_long",
            f"the request needs {needed} tokens with its answer, and the embedded model takes {self.context_tokens}",
        )

    def generate(self, chat: Chat, max_tokens: int, grammar: str | None = None) -> GeneratedText:
        """`grammar` is a regular expression that the answer is forced to match."""
        from mistralrs import ChatCompletionRequest

        self.check_fits(chat, max_tokens)
        request = ChatCompletionRequest(
            model="default",
            messages=chat,
            max_tokens=max_tokens,
            temperature=0.0,
            stream=True,
            enable_thinking=False,
            grammar=grammar,
            grammar_type="regex" if grammar else None,
        )
        chunks: Any = self.runner.send_chat_completion_request(request)
        text = ""
        finish_reason = None
        for chunk in chunks:
            choice = chunk.choices[0]
            piece = choice.delta.content or ""
            text += piece
            if choice.finish_reason:
                finish_reason = choice.finish_reason
            self.emit({"type": "thinking", "chars": len(piece)})
            if chunk.usage:
                self.input_tokens += chunk.usage.prompt_tokens
                self.output_tokens += chunk.usage.completion_tokens
        return GeneratedText(text, complete=finish_reason == "stop")


def load_first(names: Sequence[str], emit: Emit) -> Model:
    """Try each model in turn, saying why one is passed over."""
    untried = list(names)
    failures = []
    code = "vendor_error"
    while untried:
        name = untried.pop(0)
        try:
            model = load(name, emit)
        except WorkerError as error:
            code = error.code
            failure = f"{name} {error}"
            failures.append(failure)
            if untried:
                emit({"type": "note", "text": f"{failure}; trying {untried[0]}"})
            continue
        emit({"type": "model", "model": name})
        return model
    raise WorkerError(code, "; ".join(failures) or "no model is named")


def load(name: str, emit: Emit) -> Model:
    folder = locate(name, emit)
    emit({"type": "status", "text": "loading the model"})
    try:
        return Model(folder, emit)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the engine is not an Exception.
        raise WorkerError("vendor_error", f"could not be loaded: {short_message(error)}") from error
