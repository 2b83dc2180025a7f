"""Tells the prompt's words from the reviewer's own."""

from collections.abc import Iterator
from itertools import islice

from manyeyes.answers.outline import Block, outline
from manyeyes.core.patterns import lazy

RUN = 5  # words in a row that make a copy; shorter lines recur by chance
FEWEST_WORDS = 12
SAMPLES = 2000
_WORD = lazy(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ASCII_WORD = lazy(r"[a-z0-9]+")  # much quicker to compile
_JSON_QUOTE = lazy(r'"(?:quote|evidence|snippet|excerpt|code)": ?"(?:[^"\\]|\\.)*+"')


def after_prompt(text: str, prompt: str) -> str | None:
    """What follows a printed copy of the prompt, or None if there is no such copy."""
    closing = prompt.rstrip().rpartition("\n")[2].strip()
    if not closing or closing not in text:
        return None
    # The material may hold the closing line too, and so may a quote in the answer.
    *head, rest = text.split(closing, prompt.count(closing))
    copy = closing.join(head)
    blocks = outline(copy)
    if any(_own_findings(blocks, prompt)):
        return None
    if copy.endswith(prompt.rstrip().removesuffix(closing)):
        return rest
    ends_line = not rest.partition("\n")[0].strip()
    return rest if ends_line and (not copy.strip() or copied_share(blocks, prompt) > 0.5) else None


def copied_share(blocks: list[Block], prompt: str) -> float:
    """How much of an answer is the prompt's, however its lines are broken. Real findings are the reviewer's own."""
    own = {id(block) for block in _own_findings(blocks, prompt)}
    rest = _words(_JSON_QUOTE.sub("", "\n".join(block.text for block in blocks if id(block) not in own)))
    if len(rest) < FEWEST_WORDS:
        return 0.0
    sample = [tuple(rest[at : at + RUN]) for at in range(0, len(rest) - RUN + 1, len(rest) // SAMPLES + 1)]
    copied = set(sample).intersection(_runs(_words(prompt)))
    total = len(rest) + sum(len(_words(block.text)) for block in blocks if id(block) in own)
    return sum(run in copied for run in sample) / len(sample) * len(rest) / total


def _own_findings(blocks: list[Block], prompt: str) -> Iterator[Block]:
    lines = {line.strip() for line in prompt.split("\n")}
    return (block for block in blocks if block.kind == "finding" and block.lines[0].strip() not in lines)


def _words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.replace("\\n", " ").casefold())


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(islice(words, start, None) for start in range(RUN)), strict=False)
