import json

from real.pointing import KEY, Pointing


def codex(url):
    login = {".codex/auth.json": json.dumps({"OPENAI_API_KEY": KEY})}
    return Pointing("openai", "gpt-stand-in", args=("-c", f'openai_base_url="{url}/v1"'), files=login)


def claude(url):
    return Pointing("anthropic", "claude-stand-in", env={"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_OAUTH_TOKEN": KEY})


def gemini(url):
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}
    return Pointing(
        "google", "gemini-stand-in", env=env, fields={"billing": "paid", "price": {"input": 1, "output": 1}}
    )


def opencode(url):
    """Stands in for opencode's own service, with no login."""
    options = {"baseURL": f"{url}/v1"}
    model = {"cost": {"input": 0, "output": 0}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"stand-in-free": model}}
    files = {"stand-in.json": json.dumps({"provider": {"opencode": provider}})}
    shell = 'export OPENCODE_CONFIG="$HOME/stand-in.json"'
    fields = {"billing": "free"}
    return Pointing("xiaomi", "opencode/stand-in-free", files=files, shell=shell, agent="opencode", fields=fields)


def qwen(url):
    login = {"security": {"auth": {"selectedType": "openai", "apiKey": KEY, "baseUrl": f"{url}/v1"}}}
    return Pointing("alibaba", "qwen-stand-in", files={".qwen/settings.json": json.dumps(login)})


SETUPS = {"codex": codex, "claude": claude, "gemini": gemini, "opencode": opencode, "opencode2": opencode, "qwen": qwen}
