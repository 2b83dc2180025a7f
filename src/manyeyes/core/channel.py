"""A channel is one route to one model. The fields are those of channels.json."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

Billing = Literal["free", "paid", "subscription"]
ProtocolName = Literal["openai-chat", "openai-responses", "anthropic", "gemini", "ollama"]


@dataclass(frozen=True)
class Provider:
    name: str
    protocol: ProtocolName
    base_url: str
    key_env: tuple[str, ...] = ()
    key_optional: bool = False
    key_header: str = ""
    cap_field: str = "max_tokens"
    effort_field: str = "reasoning_effort"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    web: Mapping[str, Any] | None = None  # what to add to the body for web search, if not the protocol's own
    max_parallel: int | None = None
    check: str = "/models"  # a free endpoint that tests the key; empty if there is none
    credit: str = ""  # a free endpoint that tells the balance


class Price(NamedTuple):
    """USD per million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class EmbeddedModel(NamedTuple):
    model: str
    download_gb: float = 0


@dataclass(frozen=True)
class Channel:
    name: str
    vendor: str
    billing: Billing
    model: str = ""
    provider: Provider | None = None
    agent: str = ""
    command: tuple[str, ...] = ()
    embedded: tuple[EmbeddedModel, ...] = ()
    price: Price | None = None
    max_tokens: int = 32_000
    context_tokens: int | None = None
    timeout: float = 1800
    effort: str = ""
    max_turns: int = 3
    env: tuple[str, ...] = ()
    enabled: bool = True
    explicit_only: bool = False
    never_read: bool = False
    trains_on_input: bool = False
    may_train: bool = False  # a free tier whose terms do not rule it out
    panel: tuple[str, ...] | None = None
    aliases: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    fallback: tuple[str, ...] = ()
    quota_group: str = ""
    max_parallel: int = 4
    web: bool = False  # set by the plan

    @property
    def paid(self) -> bool:
        return self.billing == "paid"

    @property
    def marked_name(self) -> str:
        return f"{self.name} (PAID)" if self.paid else self.name

    @property
    def local(self) -> bool:
        """The material stays here. A paid loopback server is a gateway, and a command may call anyone."""
        served_here = self.provider is not None and is_loopback(self.provider.base_url) and self.billing == "free"
        return bool(self.embedded) or "local" in self.groups or (served_here and not self.model.endswith("cloud"))

    @property
    def model_label(self) -> str:
        return self.model or (self.embedded[0].model if self.embedded else "its default" if self.agent else "-")

    def in_panel(self, panel: str) -> bool:
        return self.panel is None or panel in self.panel


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    parts = host.split(".")
    return host in ("localhost", "::1") or (len(parts) == 4 and parts[0] == "127" and all(map(str.isdigit, parts)))
