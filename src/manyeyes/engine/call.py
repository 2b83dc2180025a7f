"""The unit of all work: a channel, a cleared prompt and a deadline give an outcome. No vendor's fault raises."""

import asyncio
import string
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from manyeyes.agents import AGENTS
from manyeyes.core.channel import Channel
from manyeyes.core.events import Fault, Status
from manyeyes.core.outcome import Outcome
from manyeyes.core.problems import Problem
from manyeyes.core.tokens import answer_room
from manyeyes.core.wording import dollars, duration
from manyeyes.engine import in_child, over_http, policy
from manyeyes.engine.child_env import child_env
from manyeyes.engine.engine import Engine
from manyeyes.engine.reply import Reply
from manyeyes.engine.task import Task
from manyeyes.engine.weighing.verdict import other_model, weigh
from manyeyes.privacy.quoting import safe_detail


class Call:
    def __init__(self, engine: Engine, channel: Channel, task: Task, *, has_standby: bool = False) -> None:
        self.channel, self.task = channel, task
        self.reply = Reply()
        self.outcome: Outcome | None = None
        self.started_at: float | None = None
        self.crash: Exception | None = None
        self._engine, self._has_standby = engine, has_standby
        self._attempts = 0
        self._cost: float | None = 0
        self._attempt_cost: float | None = 0
        self._notes: list[str] = []
        self._abandoned = ""  # the longest text of an attempt that was given up

    async def run(self) -> Outcome:
        """Even a call that is cancelled leaves its `outcome`, with the text that had arrived."""
        try:
            async with self._engine.turn(self.channel):
                self.started_at = self.reply.heard_at = time.monotonic()
                async with asyncio.timeout(self.channel.timeout) as deadline:
                    await self._attempt_until_settled(deadline)
        except TimeoutError:
            detail = f"no complete answer within {duration(self.channel.timeout)}{self._last_sign()}"
            self.reply.fail(Fault("timeout", detail))
        except asyncio.CancelledError:
            self.reply.fail(Fault("cancelled", "it was stopped before it finished"))
            raise
        except Exception as error:  # a bug met by one channel must not cost the others their answers
            self.crash = error
            self.reply.fail(Fault("crash", f"{type(error).__name__}: {error}"))
        finally:
            self.outcome = self._conclude()
        return self.outcome

    async def _attempt_until_settled(self, deadline: asyncio.Timeout) -> None:
        while True:
            await self._attempt()
            reply = self.reply
            if reply.fault is None or self._is_whole():
                return
            left = (deadline.when() or 0) - asyncio.get_running_loop().time()
            attempt = policy.Attempt(self._attempts, reply.fault, reply.accepted, reply.started, left)
            wait = policy.retry_wait(self.channel, attempt, has_standby=self._has_standby)
            if wait is None:
                return
            self._notes.append(f"attempt {self._attempts} failed ({reply.fault.code}) and was retried")
            self._engine.console.progress(f"  {self.channel.name}: {reply.fault.code}, retrying in {duration(wait)}")
            self._abandoned, self.reply = max(self._abandoned, reply.text, key=len), Reply()
            self.reply.status = Status(f"retrying after {reply.fault.code}")
            await asyncio.sleep(wait)
            self.reply.status = None

    async def _attempt(self) -> None:
        probe = await self._engine.probe(self.channel)
        if probe.fault:
            return self.reply.fail(probe.fault)
        self._attempts += 1
        paused: tuple[Mapping[str, Any], ...] = ()
        while True:
            await self._request(probe.version, paused)
            if not self.reply.pause or self.reply.fault:
                return None
            if len(paused) == over_http.MAX_CONTINUATIONS:
                detail = f"the turn was still paused after {len(paused)} continuations"
                return self.reply.fail(Fault("truncated", detail))
            paused += (self.reply.pause.state,)
            self.reply.continue_turn()

    async def _request(self, version: str, paused: tuple[Mapping[str, Any], ...]) -> None:
        engine, reply, machine = self._engine, self.reply, self._engine.machine
        grant = await engine.budget.reserve(self.channel, self.task.tokens + (reply.usage.output or 0))
        if grant is None:
            left = dollars(max(0, engine.budget.left))
            detail = f"not started: {left} of --max-cost {engine.budget.limit:g} is left"
            return reply.fail(Fault("over_budget", detail))
        window = self.channel.context_tokens
        room = answer_room(window, self.task.tokens) if window else grant.max_tokens
        channel = replace(self.channel, max_tokens=min(grant.max_tokens, room))
        if grant.max_tokens < self.channel.max_tokens:
            self._notes.append(f"its output cap was lowered to {grant.max_tokens:,} tokens to fit --max-cost")
        before = self._attempt_cost if paused else 0
        try:
            if channel.provider:
                key = machine.keys.usable(channel.provider.key_env)
                await over_http.exchange(engine.http, channel, key, self.task.prompt, reply, paused)
            else:
                await engine.stagger(channel)
                program, env = machine.program(channel) or "", child_env(channel, machine)
                await in_child.converse(program, channel, self.task, env, version, reply, self._is_whole)
        finally:
            total, exact = self._price()
            self._attempt_cost = total
            cost = None if total is None or before is None else total - before
            engine.budget.settle(grant, cost if exact else None)
            self._cost = None if cost is None or self._cost is None else self._cost + cost
            if cost and not exact:
                self._notes.append("the vendor gave no final usage, so the cost is an estimate")
        return None

    def _price(self) -> tuple[float | None, bool]:
        """What this attempt has cost so far, and whether that is certain."""
        channel, reply, usage = self.channel, self.reply, self.reply.usage
        fault = None if reply.started else reply.fault
        turned_away = fault is not None and (not reply.accepted or fault.code in _UNBILLED)
        if channel.billing == "subscription" or turned_away:
            return 0, True
        if usage.cost is not None and (channel.provider or channel.paid):
            return usage.cost, True
        if not channel.paid or channel.price is None:
            return (None if channel.paid else 0), True
        if usage.input is not None and usage.output is not None and reply.ended:
            return channel.price.of(usage.input, usage.output), True
        return channel.price.of(usage.input or self.task.tokens, (reply.chars + reply.thinking_chars) // 4), False

    def _is_whole(self) -> bool:
        return weigh(self.channel, self.task, self.reply).fault is None

    def _last_sign(self) -> str:
        reply = self.reply
        if not reply.started:
            return "; it never began to answer"
        return f"; it was last heard {duration(time.monotonic() - reply.heard_at)} before that"

    def _conclude(self) -> Outcome:
        channel, reply, usage = self.channel, self.reply, self.reply.usage
        text, fault, note = weigh(channel, self.task, reply)
        seconds = time.monotonic() - self.started_at if self.started_at else 0

        def safe(words: str) -> str:
            return safe_detail(
                words, self._engine.console.redactor, [self.task.prompt.user, text if fault is None else ""]
            )

        notes = [*self._notes, *map(safe, filter(None, [*reply.notes[:10], note]))]
        if other_model(channel.model, reply.model):
            notes.append(f"asked for {channel.model}, but {reply.model} answered")
        problem = None
        if fault:
            problem = Problem(fault.code, safe(fault.detail), channel.name, fault.fix or _exact_fix(fault, channel))
        return Outcome(
            channel,
            text=self.task.prompt.restore(text if fault is None else _without_half_a_key(text or self._abandoned)),
            problem=problem,
            started_at=time.time() - seconds,
            seconds=seconds,
            attempts=self._attempts,
            input_tokens=usage.input,
            output_tokens=usage.output,
            reasoning_tokens=usage.reasoning,
            cost_usd=self._cost,
            model=reply.model,
            terminal_reason=reply.reason,
            tool_calls=tuple(reply.tool_calls),
            traces=tuple(reply.traces) if self.task.workplace else (),
            warnings=tuple(dict.fromkeys(notes)),
            resets_at=fault and fault.resets_at,
        )


def _without_half_a_key(text: str) -> str:
    """An answer may break off inside a key, which the redactor would then not know."""
    whole = text.rstrip()
    before = whole.rstrip(_KEY_CHARACTERS)
    return before if 16 <= len(whole) - len(before) <= 400 else text


_KEY_CHARACTERS = string.ascii_letters + string.digits + "_-+/="
_UNBILLED = (
    "auth",
    "not_logged_in",
    "quota",
    "rate_limited",
    "unknown_model",
    "too_long",
    "bad_request",
    "cli_changed",
)


def _exact_fix(fault: Fault, channel: Channel) -> str:
    provider = channel.provider
    if channel.agent and fault.code in ("auth", "not_logged_in"):
        agent = AGENTS[channel.agent]
        keys = " or ".join(agent.key_env) if channel.paid else ""
        return f"Check {keys}." if keys else f"Log in with `{agent.login}`."
    if provider and provider.key_env and fault.code == "auth":
        store = f"manyeyes channels set-key {provider.name}"
        return f"Make a new key, and put it in {provider.key_env[0]} (or run `{store}`)."
    if provider and fault.code == "unknown_model":
        choose = f"choose one with --set {channel.name}=MODEL"
        return f"`manyeyes doctor --online` lists what {provider.name} offers; {choose}."
    return ""
