"""settings.yaml, keys.env and channels.json, as people really save them."""

import codecs
import json

import pytest

from manyeyes.channels.keys import Keys, read_keys_file
from manyeyes.channels.registry import load_registry
from manyeyes.channels.settings import DefaultFlags, load_settings
from manyeyes.core.places import home
from manyeyes.core.problems import StopError
from manyeyes.health.checks.base import called, made_up_key
from manyeyes.testing.standin import ScriptedReply, failure

SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "notepad-unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
}


def save(name, content):
    home().mkdir(exist_ok=True)
    (home() / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return home() / name


@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
def test_every_way_of_saving(saved):
    save("settings.yaml", saved("# mine, naïvely\nmax-cost: 0.5\nchannels:\n  a:\n    enabled: false\n"))
    save("keys.env", saved("# keys\nA_KEY=k-123456789\n"))
    path = save("c.json", saved(json.dumps({"schema": 1, "channels": {"a": {"command": ["x"]}}}, indent=1)))
    assert load_settings().defaults == DefaultFlags(max_cost=0.5) and read_keys_file() == {"A_KEY": "k-123456789"}
    assert not load_registry(path, load_settings()).channels["a"].enabled


@pytest.mark.parametrize(
    "line",
    [
        "export K=v#1=",
        'K="v#1="',
        "K='v#1=' # mine",
        "  K = v#1=  ",
        "K=v#1= # mine",
        "set K=v#1=",
        '$env:K = "v#1="',
        "K=“v#1=”",
    ],
)
def test_every_spelling_of_a_key(line):
    save("keys.env", line)
    assert read_keys_file() == {"K": "v#1="}


def test_a_real_stored_key_beats_a_placeholder_in_the_environment():
    assert Keys({"K": "your-key-here"}, {"K": "stored"}).get("K") == "stored"
    assert Keys({"K": "set"}, {"K": "stored"}).get("K") == "set"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("settings.yaml", "max_cots: 1", "settings.yaml: unknown field 'max_cots'. Did you mean 'max_cost'"),
        ("settings.yaml", "max_cost: lots", "'max_cost' must be a number"),
        ("settings.yaml", "web: true\nweb: false", "duplicate key 'web'"),
        ("settings.yaml", "channels:\n\tcodex: {}", "line 2"),
        ("settings.yaml", "max_cost: 1\ndefaults: {max-cost: 5}", "duplicate key 'max_cost'"),
        ("settings.yaml", "mask: Acme, Jane Roe", "'mask' holds a comma"),
        ("settings.yaml", "schema: 2", "update manyeyes"),
        ("settings.yaml", "channels: {codx: {enabled: false}}", "Did you mean 'codex'"),
        (
            "settings.yaml",
            "channels: {codex: {biling: paid}}",
            "channels.codex: unknown field 'biling'. Did you mean 'billing'",
        ),
        ("settings.yaml", "channels: {gpt: {aliases: [Codex]}}", "clashes with channel codex"),
        ("settings.yaml", "channels: {gpt-or: {fallback: [codex]}}", "cycle"),
        ("settings.yaml", "channels: {../x: {command: [x]}}", "name takes only"),
        ("settings.yaml", "providers: {openai: {base_url: 'http://example.com/v1'}}", "plain http"),
        ("settings.yml", "local_only: true", "not read under that name"),
        ("keys.env", "A=1\njust-a-key", "line 2: expected NAME=value"),
        ("keys.env", "A=1\nA=2", "duplicate key A"),
        ("keys.env", 'A="open', "not closed"),
    ],
)
def test_an_error_names_file_field_and_the_nearest_word(name, text, cause):
    save(name, text)
    with pytest.raises(StopError) as stop:
        read_keys_file(), load_registry(None, load_settings())
    assert cause in str(stop.value) and stop.value.problems[0].code == "bad_config"


def test_settings_set_defaults_add_a_channel_and_are_mentioned(rig):
    rig.channels(a=rig.api("a"), b=rig.api("b", billing="paid", price={"input": 1, "output": 1}))
    settings = "out: kept\nchannels:\n  a: {enabled: false}\n  b: {model: dearer}\n"
    settings += "  mine:\n    provider: standin-1\n    model: m\n"
    rig.write(rig.home / ".manyeyes/settings.yaml", settings)
    ran = rig.run("review", "users.py")
    assert called(rig) == ["m"] and (rig.work / "kept/report.md").exists()
    assert "settings.yaml changed a (enabled), b (model), mine (added)" in ran.stdout


def test_set_key_stores_a_private_key_that_the_next_round_uses(rig, vendor):
    key, path = made_up_key("k"), rig.write(rig.home / ".manyeyes/keys.env", "# mine\nA_KEY=old\nOTHER=kept\n")
    rig.channels(a=rig.api("a", key_env="A_KEY"))
    assert rig.run("channels", "set-key", "standin-1", stdin="your-key-here\n").code == 2
    ran = rig.run("channels", "set-key", "standin-1", stdin=f" {key}\r\n")
    assert ran.code == 0 and key not in ran.output and path.stat().st_mode & 0o77 == 0
    assert path.read_text() == f"# mine\nOTHER=kept\nA_KEY={key}\n"
    assert "* " in rig.run("channels").stdout and rig.run("channels", "--json").json["channels"][0]["ready"]
    assert rig.run("review", "users.py").code == 0 and key in str(vendor.calls()[0].headers)


def test_doctor_online_checks_keys_credit_and_models_for_free(rig, vendor):
    rig.providers["p"] = vendor.provider(key_env="P_KEY", credit="/balance")
    base = rig.providers["p"]["base_url"].removeprefix(vendor.url)
    vendor.route("GET", f"{base}/models", ScriptedReply(body={"data": [{"id": "m-2"}, {"id": "kept"}]}))
    vendor.route("GET", f"{base}/balance", ScriptedReply(body={"data": {"limit_remaining": 4.5}}))
    rig.channels(
        old=rig.api("m-1", provider="p"), kept=rig.api("kept", provider="p"), off=rig.api("x", "ollama", enabled=False)
    )
    ran = rig.run("doctor", "--online", env={"P_KEY": "k-123456789"})
    assert (
        ran.code == 1
        and "key accepted; credit 4.50" in ran.stdout
        and "m-1 is retired or not offered; p offers m-2" in ran.stdout
    )
    assert sorted(request.path for request in vendor.requests) == [f"{base}/balance", f"{base}/models"]
    vendor.route("GET", f"{base}/models", ScriptedReply(status=401, body="no"))
    assert rig.run("doctor", "--online", "--json", env={"P_KEY": "k-123456789"}).json["problems"][0]["code"] == "auth"


def test_doctor_ping_says_pass_or_fail_for_each(rig, vendor):
    vendor.script("up", "OK")
    vendor.script("down", failure("quota"))
    rig.channels(up=rig.api("up"), down=rig.api("down"))
    ran = rig.run("doctor", "--ping", "--json")
    assert ran.code == 1 and {name: row[0] for name, row in ran.json["ping"].items()} == {"up": "pass", "down": "FAIL"}


def test_diagnose_explains_and_compares_with_the_last_good_run(rig, vendor):
    first, second = made_up_key("one"), made_up_key("two")
    vendor.script("other", failure("auth"))
    rig.channels(a=rig.api("a", key_env="A_KEY"))
    assert rig.run("diagnose").code == 2
    rig.run("review", "users.py", env={"A_KEY": first})
    rig.run("review", "users.py", "--set", "a=other", env={"A_KEY": second})
    ran = rig.run("diagnose", "--compare")
    assert all(
        words in ran.stdout for words in ("a: auth", "Fix:", "A_KEY was rotated", "model changed from a to other")
    )
    setup = json.loads((rig.home / ".manyeyes/rounds" / rig.round().name / "setup.json").read_text())
    assert setup["facts"]["key"]["A_KEY"] not in rig.everything_written() + ran.output


@pytest.mark.parametrize(
    ("name", "change", "billing"),
    [
        ("gemma-free", "model: google/gemma-4-31b-it", "paid"),
        ("gemma-free", "model: 'acme/other:free'", "free"),
        ("glm-lite", "model: glm-9", "paid"),
        ("glm-lite", "model: glm-9, billing: free", "free"),
        ("glm-free", "model: opencode/dear", "paid"),
        ("codex", "provider: openai", "paid"),
        ("codex", "model: another", "subscription"),
        ("ollama", "provider: openrouter", "paid"),
        ("ollama", "model: another", "free"),
    ],
)
def test_a_channel_that_is_pointed_elsewhere_is_not_still_called_free(name, change, billing):
    save("settings.yaml", f"channels: {{{name}: {{{change}}}}}")
    channel = load_registry(None, load_settings()).channels[name]
    assert (channel.billing, channel.price) == (billing, None)


def test_a_blank_switch_changes_nothing_and_skip_takes_commas():
    save("settings.yaml", "skip: grok, codex\nchannels:\n  gemini-free:\n    enabled:\n")
    assert not load_registry(None, load_settings()).channels["gemini-free"].enabled
    assert load_settings().defaults.skip == ("grok", "codex")


def test_set_key_refuses_a_stray_key_press(rig):
    ran = rig.run("channels", "set-key", "openai", stdin="n\n")
    assert ran.code == 2 and "too short" in ran.stderr and not (rig.home / ".manyeyes/keys.env").exists()


def test_a_command_written_as_one_string_is_explained(rig):
    rig.channels(mine={"command": "my-reviewer --quiet"})
    assert "as a list" in rig.run("review", "users.py").stderr
