"""The text of the post to Slack."""

import re
from collections.abc import Sequence

from manyeyes.core.wording import shorten
from manyeyes.hunt.result import HuntFinding, HuntResult
from manyeyes.hunt.wording import failure_line, headline, place_of, safe_url
from manyeyes.privacy.redact import Redactor

MOST_CHARACTERS = 4_000
MOST_PROBLEMS = 5
_ROOM_FOR_LAST_LINE = 60


def slack_text(result: HuntResult, mentions: Sequence[str], redactor: Redactor) -> str:
    """Warnings come first, so that no cut can hide them."""
    lines = [_escaped(headline(result), redactor, width=700)]
    for problem in result.problems[1:MOST_PROBLEMS]:  # the first is in the headline
        lines.append(_escaped(failure_line(problem), redactor, width=300))
    more_problems = len(result.problems) - MOST_PROBLEMS
    if more_problems > 0:
        lines.append(f"and {more_problems} more problems in the report")

    if result.findings and mentions:
        lines.append(" ".join(map(_mention, mentions)))
    lines.append(_which_hunt(result, redactor))

    text = "\n".join(lines)
    for shown, finding in enumerate(result.findings):
        line = _finding_line(finding, redactor)
        if len(text) + len(line) > MOST_CHARACTERS - _ROOM_FOR_LAST_LINE:
            text += f"\nand {len(result.findings) - shown} more in the report"
            break
        text += f"\n{line}"
    return text[:MOST_CHARACTERS]


def _which_hunt(result: HuntResult, redactor: Redactor) -> str:
    report = _escaped(result.report or result.started_at, redactor, width=200)
    if not result.targets:
        return report
    names = ", ".join(target.target for target in result.targets)
    return f"{_escaped(names, redactor, width=200)}; {report}"


def _finding_line(finding: HuntFinding, redactor: Redactor) -> str:
    pull = _escaped(finding.pr, redactor, width=100)
    url = safe_url(finding.url)
    if url:
        pull = f"<{url}|{pull}>"
    summary = f"[{finding.severity}] {finding.title} ({place_of(finding)})"
    return f"• {pull} {_escaped(summary, redactor, width=250)}"


def _escaped(text: str, redactor: Redactor, *, width: int) -> str:
    """One redacted line, in which Slack finds no link and no mention."""
    line = shorten(redactor.shareable(text), width)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if len(line) <= width:
        return line
    cut = line[: width - len("...")]
    return re.sub(r"&\w*$", "", cut) + "..."  # without half an escape


def _mention(who: str) -> str:
    name = re.sub(r"[^\w^.-]", "", who)
    if name in ("here", "channel") or name.startswith("subteam^"):
        return f"<!{name}>"
    return f"<@{name}>"
