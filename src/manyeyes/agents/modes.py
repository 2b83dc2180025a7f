"""What the adapters share for editing and for web search."""

from manyeyes.agents.base import Job

SEARCH_TURNS = 12


def prompt(job: Job) -> str:
    """An editing agent keeps its own system prompt. Our opening line keeps a task from being a slash command."""
    return "\n\n".join(filter(None, ["Here is your task.", job.system, job.user])) if job.editing else job.user


def turn_cap(job: Job) -> int | None:
    """Each search takes a turn. Only the deadline bounds an edit."""
    return None if job.editing else job.channel.max_turns + (SEARCH_TURNS if job.channel.web else 0)
