"""Runs the installed product as a user would, in a scratch world that holds none of the user's keys or programs."""

import asyncio
import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.drivers import process
from manyeyes.testing.standin import StandIn

_TOOLS = ("sh", "bash", "env", "git", "cat", "sleep", "true", "false", "ls", "mkdir", "rm", "dirname", "uname")
# What this Python may need in order to start and to find the product.
_INHERITED = ("PYTHONPATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
_TAKE_NO_CHANNELS = ("merge", "scan", "report", "dismiss", "stats", "selftest", "skill")
_USER_PATH = os.environ.get("PATH", os.defpath)  # only to find _TOOLS


class Ran(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


class Rig:
    def __init__(self, folder: Path, vendor: StandIn) -> None:
        self.folder, self.vendor = folder.resolve(), vendor
        self.home, self.work, self.bin, temp = (self.folder / name for name in ("home", "work", "bin", "tmp"))
        for place in (self.home, self.work, self.bin, temp):
            place.mkdir(parents=True, exist_ok=True)
        for tool in _TOOLS:
            if found := shutil.which(tool, path=os.pathsep.join([os.defpath, _USER_PATH])):
                (self.bin / tool).symlink_to(found)
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= {"HOME": str(self.home), "PATH": str(self.bin), "TMPDIR": str(temp), "LANG": "C.UTF-8"}
        self.env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(self.folder)}
        self.launcher = [sys.executable, "-m", "manyeyes"]
        self.providers: dict[str, Json] = {}
        self.registry: Path | None = None
        self._commands = 0

    def write(self, name: str | Path, content: str | bytes) -> Path:
        """A file below the work folder, or wherever an absolute name says."""
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def api(self, model: str, protocol: str = "openai-chat", **fields: Any) -> Json:
        """A channel on the stand-in, with a provider of its own unless `provider` names one."""
        if "provider" not in fields:
            key = {"key_env": fields.pop("key_env")} if "key_env" in fields else {}
            fields["provider"] = f"standin-{len(self.providers) + 1}"
            self.providers[fields["provider"]] = self.vendor.provider(protocol, **key)
        return {"model": model, "vendor": model, "billing": "free", **fields}

    def command(self, python_source: str, **fields: Any) -> Json:
        """A channel that runs this source. Each has a vendor of its own unless `vendor` is given."""
        self._commands += 1
        name = f"command-{self._commands}"
        script = self.write(self.folder / "scripts" / f"{name}.py", dedent(python_source))
        return {"command": [sys.executable, str(script)], "vendor": name, "billing": "free", **fields}

    def program(self, name: str, python_source: str) -> Path:
        """An executable on the rig's PATH."""
        script = self.write(self.folder / "scripts" / f"program-{name}.py", dedent(python_source))
        return self.shell_program(name, f'exec {shlex.join([sys.executable, str(script)])} "$@"')

    def shell_program(self, name: str, shell_source: str) -> Path:
        (self.bin / name).unlink(missing_ok=True)  # or the text would go through a link, into the real tool
        path = self.write(self.bin / name, f"#!/bin/sh\n{shell_source}\n")
        path.chmod(0o755)
        return path

    def channels(self, **channels: Json) -> Path:
        """Writes the registry that later runs use in place of the shipped one."""
        registry = {"schema": 1, "providers": self.providers, "channels": channels}
        self.registry = self.write(self.folder / "channels.json", json.dumps(registry, indent=1))
        return self.registry

    def argv(self, *args: str | Path) -> list[str]:
        words = [str(arg) for arg in args]
        command = words[0] if words else "-"
        if self.registry and "--channels" not in words and command[:1] != "-" and command not in _TAKE_NO_CHANNELS:
            end = words.index("--") if "--" in words else len(words)
            words[end:end] = ["--channels", str(self.registry)]
        return [*self.launcher, *words]

    def run(
        self, *args: str | Path, stdin: str | bytes = "", env: Mapping[str, str] | None = None, seconds: float = 120
    ) -> Ran:
        return self.execute(*self.argv(*args), stdin=stdin, env=env, seconds=seconds)

    def execute(
        self, *argv: str, stdin: str | bytes = "", env: Mapping[str, str] | None = None, seconds: float = 120
    ) -> Ran:
        """Runs any program, such as git, in the work folder."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        environment = {**self.env, **(env or {})}
        code, stdout, stderr = asyncio.run(
            process.run(argv, cwd=self.work, env=environment, seconds=seconds, stdin=data, keep_bytes=1 << 27)
        )
        if code is None:
            raise TimeoutError(f"{shlex.join(argv)} was still running after {seconds:g} s:\n{stdout}{stderr}")
        return Ran(code, stdout, stderr)

    def round(self) -> Path:
        """The folder of the newest round."""
        folders = [path for path in (self.work / "reviews").glob("[0-9]*") if path.is_dir()]
        # Names order rounds only to the second.
        return max(folders, key=lambda path: (path.name.partition("-")[0], path.stat().st_mtime_ns))

    def result(self) -> Any:
        return json.loads((self.round() / "result.json").read_bytes())

    def diagnostics(self) -> Any:
        return json.loads(self._newest("diagnostics.json"))

    def log(self) -> str:
        return self._newest("run.log")

    def report(self) -> str:
        return self._newest("report.md")

    def everything_written(self) -> str:
        files = sorted(path for path in (self.work / "reviews").rglob("*") if path.is_file())
        return "\n".join(path.read_text("utf-8", "replace") for path in files)

    def _newest(self, name: str) -> str:
        return (self.work / "reviews" / name).read_text("utf-8")
