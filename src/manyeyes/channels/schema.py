"""The fields of a provider and of a channel."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from manyeyes.agents import AGENTS
from manyeyes.core import fields
from manyeyes.core.channel import Channel, EmbeddedModel, Price, Provider, is_loopback
from manyeyes.core.fields import Check, FieldError
from manyeyes.core.problems import bad_config
from manyeyes.protocols import PROTOCOLS

ROUTES = ("provider", "agent", "command", "embedded")
_NAME = r"\w[\w.+-]{0,79}"  # it becomes a file's name


def _url(value: Any) -> str:
    url = fields.text(value).rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise FieldError("must be a URL that starts with https://")
    if parts.username or parts.password:
        raise FieldError("must not hold a user or a password; name the key's variable in key_env")
    return url


def _variables(value: Any) -> tuple[str, ...]:
    names = fields.texts(value)
    if not all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) for name in names):
        raise FieldError("must name environment variables, not hold their values")
    return names


def _headers(value: Any) -> dict[str, str]:
    if not all(isinstance(item, str) and (name + item).isascii() for name, item in fields.mapping(value).items()):
        raise FieldError("must map header names to plain ASCII text")
    return {name.lower(): item for name, item in value.items()}


def _price(value: Any) -> Price:
    if not isinstance(value, dict) or set(value) != {"input", "output"}:
        raise FieldError("must have 'input' and 'output', in USD per million tokens")
    return Price(fields.amount(value["input"]), fields.amount(value["output"]))


def _embedded(value: Any) -> tuple[EmbeddedModel, ...]:
    items = [{"model": item} if isinstance(item, str) else item for item in value] if isinstance(value, list) else []
    if not items or not all(isinstance(item, dict) and "model" in item for item in items):
        raise FieldError("must list models, each with 'model' and 'download_gb'")
    return tuple(EmbeddedModel(fields.text(item["model"]), fields.amount(item.get("download_gb", 0))) for item in items)


_PROVIDER: dict[str, Check] = {
    "protocol": fields.one_of(PROTOCOLS),
    "base_url": _url,
    "key_env": _variables,
    "key_optional": fields.flag,
    "headers": _headers,
    "max_parallel": fields.whole,
    **dict.fromkeys(("key_header", "cap_field", "effort_field", "check", "credit"), fields.text),
    **dict.fromkeys(("body", "web"), fields.mapping),
}
_CHANNEL: dict[str, Check] = {
    "agent": fields.one_of(AGENTS),
    "embedded": _embedded,
    "billing": fields.one_of(("free", "paid", "subscription")),
    "price": _price,
    "timeout": fields.positive,
    "env": _variables,
    **dict.fromkeys(("model", "vendor", "effort", "quota_group"), fields.text),
    **dict.fromkeys(("max_tokens", "context_tokens", "max_turns", "max_parallel"), fields.whole),
    **dict.fromkeys(("enabled", "explicit_only", "never_read", "trains_on_input", "may_train"), fields.flag),
    **dict.fromkeys(("command", "panel", "aliases", "groups", "fallback"), fields.texts),
}


def parse_provider(name: str, data: Any, where: str) -> Provider:
    values = fields.read_fields(data, _PROVIDER, where)
    for required in ("protocol", "base_url"):
        if required not in values:
            raise bad_config(f"{where}: field '{required}' is missing")
    provider = Provider(name, **values)
    if provider.key_env and not provider.key_optional and is_exposed(provider):
        raise bad_config(
            f"{where}: field 'base_url' would send a key over plain http", "Use https, or a loopback address."
        )
    return provider


def is_exposed(provider: Provider) -> bool:
    return urlsplit(provider.base_url).scheme != "https" and not is_loopback(provider.base_url)


def parse_channel(name: str, data: Any, providers: Mapping[str, Provider], where: str) -> Channel:
    if not re.fullmatch(_NAME, name):
        raise bad_config(f"{where}: a channel's name takes only letters, digits, '.', '_', '+' and '-'")
    values = fields.read_fields(data, _CHANNEL | {"provider": fields.one_of(providers)}, where)
    if sum(bool(values.get(route)) for route in ROUTES) != 1:
        raise bad_config(f"{where}: needs exactly one of the fields {', '.join(ROUTES)}")
    provider = values["provider"] = providers.get(values.get("provider", ""))
    if provider and not values.get("model"):
        raise bad_config(f"{where}: field 'model' is missing")
    values["vendor"] = (values.get("vendor") or (provider.name if provider else values.get("agent", name))).lower()
    keyed = provider is not None and bool(provider.key_env) and not provider.key_optional
    values.setdefault("billing", "paid" if keyed else "subscription" if values.get("agent") else "free")
    return Channel(name, **values)
