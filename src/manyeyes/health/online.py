"""`doctor --online`: keys, credit and model ids, from the vendors' free endpoints."""

import asyncio
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from manyeyes.core.channel import Channel, Provider
from manyeyes.core.events import Fault
from manyeyes.core.lookup import Json, at, objects_at, parse_json, text_at
from manyeyes.core.problems import Problem
from manyeyes.core.wording import count, some_of
from manyeyes.drivers.http import NetworkError
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.privacy.quoting import safe_detail
from manyeyes.protocols import request_headers
from manyeyes.protocols.errors import from_response

SECONDS = 20
MAX_BYTES = 20_000_000
_LISTS = {"ollama": "/api/tags", "gemini": "/models?pageSize=1000", "anthropic": "/models?limit=1000"}
_END_DATES = ("shutdown_date", "retires_at", "expiration_date")
_BALANCES = (("data", "limit_remaining"), ("balance_infos", 0, "total_balance"), ("data", "available_balance"))

Rows = list[tuple[str, ...]]


async def check_online(context: Context, engine: Engine, named: Sequence[str] = ()) -> tuple[Rows, list[Problem]]:
    """A provider is contacted only for a channel that is on, or named, and has its key."""
    by_provider: dict[str, list[Channel]] = {}
    for channel in context.registry.channels.values():
        if channel.provider and (channel.enabled or channel.name in named) and not context.machine.obstacle(channel):
            by_provider.setdefault(channel.provider.name, []).append(channel)
    visits = [
        _ProviderCheck(engine, context.registry.providers[name], channels) for name, channels in by_provider.items()
    ]
    await asyncio.gather(*(visit.run() for visit in visits))
    rows: Rows = [(visit.provider.name, "; ".join(visit.facts)) for visit in visits]
    return rows, [problem for visit in visits for problem in visit.problems]


class _ProviderCheck:
    def __init__(self, engine: Engine, provider: Provider, channels: list[Channel]) -> None:
        self._engine, self.provider, self._channels = engine, provider, channels
        self._replies: dict[str, Any] = {}
        self.facts: list[str] = []
        self.problems: list[Problem] = []

    async def run(self) -> None:
        provider = self.provider
        listing = _LISTS.get(provider.protocol, "/models")
        checked = await self._get(listing if provider.check in ("", "/models") else provider.check)
        if isinstance(checked, Fault) and checked.code != "unknown_model":  # a 404 only says that there is no such list
            self.facts.append(f"failed: {checked.code}")
            self._problem(checked.code, checked.detail, self._channels[0])
            return
        proven = provider.check and not isinstance(checked, Fault)
        self.facts.append(
            "reachable" if not provider.key_env else "key accepted" if proven else "only --ping can test the key"
        )
        if provider.credit:
            self._check_credit(await self._get(provider.credit))
        self._check_models(await self._get(listing))

    def _check_credit(self, reply: Any) -> None:
        told = next((value for path in _BALANCES if (value := at(reply, *path)) is not None), None)
        balance = parse_json(told) if isinstance(told, str) else told
        if not isinstance(balance, int | float):
            self.facts.append("no credit figure")
            return
        self.facts.append(f"credit {balance:.2f} {text_at(reply, 'balance_infos', 0, 'currency') or 'USD'}")
        if balance <= 0:
            self._problem("quota", f"{self.provider.name} has no credit left", self._channels[0])

    def _check_models(self, reply: Any) -> None:
        offered: dict[str, Json] = {
            (text_at(entry, "id") or text_at(entry, "name")).removeprefix("models/").removesuffix(":latest"): entry
            for entry in objects_at(reply, "data") or objects_at(reply, "models")
        }
        if not offered or at(reply, "has_more") or at(reply, "nextPageToken"):
            self.facts.append("no whole model list")
            return
        self.facts.append(f"{count(len(offered), 'model')} offered")
        for channel in self._channels:
            model = channel.model.removesuffix(":latest")
            entry = next((offered[name] for name in offered if name == model or name.startswith(f"{model}-20")), None)
            if entry is None or text_at(entry, "lifecycle") == "retired":
                others = get_close_matches(model, offered.keys() - {model}, n=6, cutoff=0)
                detail = f"{model} is retired or not offered; {self.provider.name} offers {some_of(others, 6)}"
                self._problem("unknown_model", detail, channel)
            elif ends := next(filter(None, (text_at(entry, name) for name in _END_DATES)), ""):
                self.facts.append(f"{model} ends {ends[:10]}")

    async def _get(self, path: str) -> Any:
        """The JSON, or a fault."""
        if path not in self._replies:
            self._replies[path] = await self._fetch(path)
        return self._replies[path]

    async def _fetch(self, path: str) -> Any:
        provider, http = self.provider, self._engine.http
        headers = request_headers(provider, self._engine.machine.keys.usable(provider.key_env))
        try:
            async with asyncio.timeout(SECONDS), http.stream("GET", provider.base_url + path, headers) as response:
                body = (await response.read(MAX_BYTES)).decode("utf-8", "replace")
        except (NetworkError, TimeoutError) as error:
            return Fault("network", f"{provider.base_url}: {str(error) or 'no answer in time'}")
        if response.status != 200:
            return from_response(response.status, response.headers, body)
        data = parse_json(body)
        return Fault("vendor_error", f"{path} did not answer with JSON") if data is None else data

    def _problem(self, code: str, detail: str, channel: Channel) -> None:
        self.problems.append(Problem(code, safe_detail(detail, self._engine.console.redactor, []), channel.name))
