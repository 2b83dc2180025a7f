"""Finds a task's repository, and chooses the files of it that a model is shown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.tokens import likely_tokens
from manyeyes.documents.text import NotTextError, decode
from manyeyes.privacy.gate import Gate
from manyeyes.sandbox.guard import is_env_file
from manyeyes.workspace.git import Git

MOST_LISTED = 400
MOST_BYTES = 200_000
_WORDS = re.compile(r"[A-Za-z_]\w{2,}")


async def top_of(folder: Path) -> Path | None:
    """The top of the working tree that holds this folder, if there is one."""
    try:
        return Path(await Git(folder).text("rev-parse", "--show-toplevel")).resolve()
    except StopError:
        return None


async def working_tree(repo: str) -> Path:
    """A task that names owner/repo runs only inside a clone of it."""
    if Path(repo).is_absolute():
        if top := await top_of(Path(repo)):
            return top
        detail = f"{repo} is not in a git working tree, or git cannot read it"
        raise bad_input(detail, "Run it inside a repository where `git status` works.")
    top = await top_of(Path.cwd())
    if top and re.search(rf"(?i)[:/]{re.escape(repo)}(?:\.git)?/?\s", await Git(top).text("remote", "-v")):
        return top
    raise bad_input(f"the task is for {repo}, and this folder is not a clone of it", "Run it inside a clone.")


async def tracked_files(top: Path) -> list[str]:
    return list(dict.fromkeys(filter(None, (await Git(top).text("ls-files", "-z")).split("\0"))))


def listing(names: Sequence[str]) -> str:
    more = [f"... and {len(names) - MOST_LISTED:,} more"] if len(names) > MOST_LISTED else []
    return "\n".join([*sorted(sorted(names, key=lambda name: name.count("/"))[:MOST_LISTED]), *more])


def relevant_files(top: Path, names: Sequence[str], about: str, tokens: int, gate: Gate) -> dict[str, str]:
    """Whole files, as many as fit: first those that `about` names, then those that share its rarest words."""
    texts = dict(_texts(top, names))
    wanted = {word.lower() for word in _WORDS.findall(about)}
    shared = {name: wanted.intersection(_WORDS.findall(f"{name} {text}".lower())) for name, text in texts.items()}
    spread = Counter(word for words in shared.values() for word in words)

    def relevance(name: str) -> tuple[bool, bool, float]:
        return name in about, Path(name).name in about, sum(1 / spread[word] for word in shared[name])

    chosen = {}
    for name in sorted(texts, key=relevance, reverse=True):
        size = likely_tokens(name + texts[name])
        if size <= tokens and not any(gate.sightings(text := gate.without_secrets(texts[name]), personal=False)):
            chosen[name], tokens = text, tokens - size
    return chosen


def _texts(top: Path, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        path = top / name
        if not is_env_file(name) and path.is_file() and path.resolve() == top.resolve() / name:
            try:
                if path.stat().st_size <= MOST_BYTES:
                    yield name, decode(path.read_bytes())
            except (NotTextError, OSError):
                continue  # it is still in the listing
