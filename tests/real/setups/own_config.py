"""The CLIs that take their server from a configuration file of their own."""

import json

from real.pointing import KEY, Pointing

MODEL = "stand-in-model"


def grok(url):
    config = f"""
        [model.{MODEL}]
        model = "{MODEL}"
        base_url = "{url}/v1"
        env_key = "XAI_API_KEY"
        context_window = 400000
    """
    return Pointing("xai", MODEL, env={"XAI_API_KEY": KEY}, files={".grok/config.toml": config})


def kimi(url):
    config = f"""
        default_model = "{MODEL}"
        [providers.stand-in]
        type = "openai"
        base_url = "{url}/v1"
        api_key = "{KEY}"
        [models.{MODEL}]
        provider = "stand-in"
        model = "{MODEL}"
        max_context_size = 400000
    """
    return Pointing("moonshot", MODEL, files={".kimi-code/config.toml": config})


def hermes(url):
    model = {"provider": "custom", "base_url": f"{url}/v1", "api_key": KEY, "default": MODEL, "context_length": 400000}
    return Pointing("nous", MODEL, files={".hermes/config.yaml": json.dumps({"model": model})})


SETUPS = {"grok": grok, "kimi": kimi, "hermes": hermes}
