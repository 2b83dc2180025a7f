"""JSON and YAML configuration files, in which a key given twice is an error."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from manyeyes.core.problems import bad_config
from manyeyes.documents.text import NotTextError, decode


def read_config_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise bad_config(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    except NotTextError as error:
        raise bad_config(f"cannot read {path}: {error}", "Save it as UTF-8 text.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_config_text(path), object_pairs_hook=lambda pairs: _unique(pairs, path))
    except json.JSONDecodeError as error:
        fix = "Mend that line. JSON takes no comments, no trailing commas, and only straight double quotes."
        raise bad_config(f"{path}, line {error.lineno}: {error.msg}", fix) from None
    except (RecursionError, ValueError):
        raise bad_config(f"{path} is not usable JSON") from None


def read_yaml(path: Path) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            _unique(((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode)), path)
            return super().construct_mapping(node, deep)

    try:
        # Text pasted from a web page is indented with no-break spaces.
        return yaml.load(read_config_text(path).replace("\xa0", " "), Loader)
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a key
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Mend that line. YAML is indented with spaces, never tabs, and a value with ': ' in it needs quotes."
        raise bad_config(f"{path}, line {line}: {error.problem}", fix) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise bad_config(f"{path} holds a character or a value that YAML does not allow") from None


def _unique(pairs: Iterable[tuple[str, Any]], path: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise bad_config(f"{path}: duplicate key '{name}'", "Keep one of the two.")
        found[name] = value
    return found
