"""The small local model, run by `manyeyes.embedded` in a process of its own."""

import json
from collections.abc import Iterator

from manyeyes.agents.base import Adapter, Decoder, Job, Launch
from manyeyes.core.catalogue import CATALOGUE
from manyeyes.core.events import End, Event, Fault, Note, Served, Status, Text, Thinking, Usage
from manyeyes.core.fence import inside
from manyeyes.core.lookup import Json, count_at, text_at

MODULES = ("mistralrs", "huggingface_hub")
INSTALL = "pip install '.[embedded]' in the manyeyes folder"


def launch(job: Job) -> Launch:
    request = {"models": [entry.model for entry in job.channel.embedded], "material": inside(job.user), **job.fields}
    return Launch(["-m", "manyeyes.embedded"], stdin=json.dumps(request))


class EmbeddedDecoder(Decoder):
    def decode(self, data: Json) -> Iterator[Event]:
        match data.get("type"):
            case "download":
                total = count_at(data, "total") or 1
                yield Status(f"downloading {total / 1e9:.1f} GB", (count_at(data, "done") or 0) / total)
            case "status":
                yield Status(text_at(data, "text"))
            case "model":
                yield Served(text_at(data, "model"))
            case "note":
                yield Note(text_at(data, "text"))
            case "thinking":
                yield Thinking(count_at(data, "chars") or 0)
            case "text":
                yield Text(text_at(data, "text"))
            case "usage":
                yield Usage(count_at(data, "input"), count_at(data, "output"))
            case "error":
                code = text_at(data, "code")
                yield Fault(code if code in CATALOGUE else "vendor_error", text_at(data, "detail"))
            case "end":
                yield End("stop")


ADAPTER = Adapter(
    launch=launch,
    decoder=EmbeddedDecoder,
    pass_env=("HF_HUB_*", "HF_HOME", "HF_ENDPOINT", "PYTHONPATH", "RAYON_NUM_THREADS"),
)
