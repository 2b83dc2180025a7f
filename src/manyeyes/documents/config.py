"""JSON and YAML configuration files, in which a key given twice is an error."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from manyeyes.core.lookup import without_lone_surrogates
from manyeyes.core.places import shipped
from manyeyes.core.problems import bad_config
from manyeyes.documents.text import NotTextError, decode

_EXPONENT = r"[-+]?(?:\d+\.?\d*|\.\d+)[eE][-+]?\d+$"  # a number in YAML 1.2, but text to PyYAML
_FENCE = ("it is a code fence", "Remove the lines of backticks that came along when the text was pasted.")


def read_config_text(path: Path) -> str:
    try:
        if path == shipped("channels.json"):
            return path.read_text("utf-8")
        return decode(path.read_bytes())
    except OSError as error:
        raise bad_config(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    except NotTextError as error:
        raise bad_config(f"cannot read {path}: {error}", "Save it as UTF-8 text.") from None


def read_json(path: Path) -> Any:
    text = without_lone_surrogates(read_config_text(path))
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: _unique(pairs, path))
    except json.JSONDecodeError as error:
        line, cause, fix = _json_slip(error)
        raise bad_config(f"{path}, line {line}: {cause}", fix) from None
    except (RecursionError, ValueError):
        raise bad_config(f"{path} is not usable JSON") from None


def _json_slip(error: json.JSONDecodeError) -> tuple[int, str, str]:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith("```"):
        return error.lineno, *_FENCE
    if rest.startswith(("//", "/*", "#")):
        return error.lineno, "JSON takes no comments", 'Remove the comment, or put it in a "note" field.'
    # Python 3.13 points at the comma, and earlier ones at the bracket.
    if (before.endswith(",") and rest.startswith(("}", "]"))) or "trailing comma" in error.msg:
        line = error.lineno if rest.startswith(",") else before.count("\n") + 1
        return line, "it has a trailing comma", "Remove the comma before the closing bracket."
    return error.lineno, error.msg, "Mend that line. JSON takes only straight double quotes."


def _yaml_slip(line: str, problem: str) -> tuple[str, str]:
    if line.lstrip().startswith("```"):
        return _FENCE
    if re.match(r" *\t", line):
        return "it is indented with a tab", "Indent it with spaces."
    return problem, "Mend that line. A value with ': ' in it needs quotes."


def read_yaml(path: Path) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            _unique(((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode)), path)
            return super().construct_mapping(node, deep)

        def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
            node = super().compose_scalar_node(anchor)
            node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16")  # refuses half a character
            return node

    Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(_EXPONENT), list("-+.0123456789"))
    text = read_config_text(path).replace("\xa0", " ")  # text pasted from a web page is indented with no-break spaces
    try:
        return yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a key
        index = error.problem_mark.index if error.problem_mark else 0
        line = text.count("\n", 0, index)
        cause, fix = _yaml_slip(text.split("\n")[line], str(error.problem))
        raise bad_config(f"{path}, line {line + 1}: {cause}", fix) from None
    # PyYAML trusts a tag, so `!!bool x` fails with whatever its constructor meets.
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError, TypeError, OverflowError):
        raise bad_config(f"{path} holds a character or a value that YAML does not allow") from None


def _unique(pairs: Iterable[tuple[str, Any]], path: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise bad_config(f"{path}: duplicate key '{name}'", "Keep one of the two.")
        found[name] = value
    return found
