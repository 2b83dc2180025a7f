"""A vendor's error may repeat the request. A shareable record must not."""

from collections.abc import Sequence

from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.redact import Redactor

RUN = 16  # this many characters in common are a quotation
MOST = 500


def safe_detail(detail: str, redactor: Redactor, private: Sequence[str]) -> str:
    """One short line: redacted before it is cut, and without anything that it shares with the private texts."""
    text = redactor.deliverable(detail)
    if len(text) > MOST:
        text = f"{text[: MOST // 2].rpartition(' ')[0]} ... {text[-MOST // 2 :].partition(' ')[2]}"
    text = text.replace("\\n", "\n").replace('\\"', '"')
    starts = (
        start for start in range(len(text) - RUN + 1) if any(text[start : start + RUN] in each for each in private)
    )
    text = replace_hits(text, (Hit(start, start + RUN, "") for start in starts), lambda _: "[...]")
    return " ".join(text.split())
