"""Find a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from .events import Emit, WorkerError, brief

REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
OPTIONAL = ("generation_config.json", "chat_template.jinja", "model.safetensors.index.json")
SPARE_BYTES = 200_000_000


def locate(model: str, emit: Emit) -> Path:
    """Return the folder that holds `model`. The network is used only if files are missing."""
    if is_complete(Path(model).expanduser()):
        return Path(model).expanduser()
    try:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(model, "config.json")
        if isinstance(config, str) and is_complete(Path(config).parent):
            return Path(config).parent
        return download(model, emit)
    except (WorkerError, ImportError):
        raise
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and OSError.
        raise WorkerError("network", f"could not be fetched: {brief(error)}") from error


def is_complete(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = set(json.loads(index.read_text("utf-8"))["weight_map"].values()) if index.is_file() else None
    return all((folder / name).is_file() for name in (*REQUIRED, *(weights or ["model.safetensors"])))


def is_needed(name: str) -> bool:
    return name in REQUIRED + OPTIONAL or (name.startswith("model") and name.endswith(".safetensors"))


def download(model: str, emit: Emit) -> Path:
    import huggingface_hub as hub

    listing = hub.model_info(model, timeout=15).siblings or []
    names = [file.rfilename for file in listing if is_needed(file.rfilename)]
    if not set(REQUIRED) <= set(names) or not any(name.endswith(".safetensors") for name in names):
        raise WorkerError("vendor_error", "is not a chat model with safetensors weights")
    # Weights go last, so that their presence proves that the small files arrived too.
    names.sort(key=lambda name: name.endswith(".safetensors"))
    sizes = {
        name: hub.get_hf_file_metadata(hub.hf_hub_url(model, name)).size or 0
        for name in names
        if not isinstance(hub.try_to_load_from_cache(model, name), str)
    }
    progress = Progress(model, sum(sizes.values()), emit)
    check_space(Path(hub.constants.HF_HUB_CACHE), progress.total)
    finished = 0
    for name in names:
        path = hub.hf_hub_download(model, name, tqdm_class=progress.bar_class(finished))
        finished += sizes.get(name, 0)
    progress.report(progress.total)
    return Path(path).parent


def check_space(cache: Path, needed: int) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(cache).free
    if free < needed + SPARE_BYTES:
        sizes = f"needs {(needed + SPARE_BYTES) / 1e9:.1f} GB of disk and {free / 1e9:.1f} GB is free"
        raise WorkerError("vendor_error", f"{sizes} (HF_HOME chooses where models are kept)")


class Progress:
    """Turns the hub's bar for each file into one throttled count for the whole model."""

    def __init__(self, model: str, total: int, emit: Emit) -> None:
        self.model, self.total, self.emit = model, total, emit
        self.last = 0.0

    def report(self, done: int) -> None:
        if self.total and (done >= self.total or time.monotonic() - self.last >= 0.3):
            self.last = time.monotonic()
            self.emit({"type": "download", "model": self.model, "done": min(done, self.total), "total": self.total})

    def bar_class(self, finished: int) -> Any:
        from huggingface_hub.utils.tqdm import tqdm

        report = self.report

        class Bar(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                self.done = finished + int(options.get("initial") or 0)
                super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                self.done += int(n or 0)
                report(self.done)

        return Bar
