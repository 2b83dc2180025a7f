"""The request that each protocol sends."""

from golden.recorded import assert_as_released

PROTOCOLS = ("openai-chat", "openai-responses", "anthropic", "gemini", "ollama")
HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "anthropic-version", "content-type")
SYSTEM = "Review this as a database expert."


def with_prompts_named(value):
    """Prompts may be reworded, so only which of them stands in a field is held."""
    if isinstance(value, dict):
        return {key: with_prompts_named(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_prompts_named(item) for item in value]
    if isinstance(value, str) and SYSTEM in value:
        return "the system prompt"
    if isinstance(value, str) and "def find_user" in value:
        return "the material"
    return value


def test_each_protocol_sends_the_released_request(rig, vendor):
    rig.channels(**{name: rig.api(f"model-{name}", name, key_env="GOLDEN_KEY", effort="high") for name in PROTOCOLS})
    rig.write("expert.md", SYSTEM)
    ran = rig.run("review", "users.py", "--system", "expert.md", env={"GOLDEN_KEY": "made-up-key"})
    assert ran.code == 0, ran.output
    requests = {}
    for name in PROTOCOLS:
        [call] = vendor.calls(f"model-{name}")
        headers = {header: call.headers.get(header) for header in HEADERS}
        requests[name] = {"path": call.path, "headers": headers, "body": with_prompts_named(call.body)}
    assert_as_released("requests", requests, varying=["num_ctx"])
