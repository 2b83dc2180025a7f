"""Counted critical and high findings become tasks of the pipeline, each held for a person."""

from manyeyes.core.fence import fenced
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.hunt.result import HuntTally
from manyeyes.privacy.redact import Redactor
from manyeyes.state.queue import enqueue

_SEVERE = ("critical", "high")


def queue_fixes(tally: HuntTally, redactor: Redactor) -> bool:
    """Whether they are all in the queue."""
    severe = [(pull, each) for pull in tally.pulls for each in pull["findings"] if each["severity"] in _SEVERE]
    try:
        for pull, finding in severe:
            # A later hunt may merge another lane's wording into the finding, but its place stays.
            place = (pull["target"], pull["id"], finding["path"], finding["line"])
            same_place = [each for other, each in severe if other is pull and (each["path"], each["line"]) == place[2:]]
            text = redactor.deliverable(_task(pull, finding))
            once = f"hunt {place} {same_place.index(finding)}"
            task, known = enqueue(
                "code_implementation", text, repo=pull["target"], hold=True, source="a hunt", once=once
            )
            if not known:
                tally.queued.append(task)
    except OSError as error:
        fix = "Check the file that is named. The next hunt queues them, and pays for no review again."
        tally.fail("queue", Problem("disk", f"the pipeline's queue cannot be used: {error}", fix=fix))
        return False
    return True


def _task(pull: Json, finding: Json) -> str:
    facts = (f"{name.title()}: {finding[name]}" for name in ("path", "line", "quote", "why", "fix") if finding[name])
    return (
        f"Fix: {finding['title']}\n\nA review of {pull['pr']} reported this as {finding['severity']}. "
        f"Check that it is true of the code as it stands.\n{fenced(chr(10).join(facts))}"
    )
