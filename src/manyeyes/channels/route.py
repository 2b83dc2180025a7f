"""--route: plain words to a selection, by a small fixed grammar. Whatever it does not cover is an error."""

import re
from dataclasses import replace

from manyeyes.channels.registry import Registry
from manyeyes.channels.selection import Selection, resolve, resolve_skipped
from manyeyes.core.problems import StopError, bad_input

_NO = r"without|except(?: for)?|excluding|exclude|skip|drop|avoid|(?:do not|don't|dont|never) (?:use|ask|call)|not|no"
_ALL = r"(?:use )?(?:all|everything|everyone|everybody|anything|anyone)"
# The first form that fits a clause wins. Each captures the lists that it fills.
_FORMS = (
    r"(?:use )?(?P<also>.+) (?:instead of|rather than|in place of) (?P<skip>.+)",
    r"replace (?P<skip>.+) (?:with|by) (?P<also>.+)",
    rf"(?:{_NO}) (?P<skip>.+)",
    r"(?:also(?: use)?|add|plus) (?P<also>.+)",
    r"(?:use |ask |with )?(?:only|just)(?: use| ask)? (?P<only>.+)",
    r"(?:use |ask )?(?P<only>.+) only",
    r"(?:use |ask )?(?P<only>.+)",
)
_FILLER = {"the", "any", "please", "channel", "channels", "model", "models", "ones", "routes"}
_GRAMMAR = {"only", "just", "not", "no", "without", "except", "instead", "of", "but", "use", "if", "unless", "maybe"}
_EXAMPLES = 'Say "only codex and gemini", "without grok", "don\'t use X or Y", "X instead of Y" or "CLI only".'


def apply_route(selection: Selection, registry: Registry) -> Selection:
    if not selection.route.strip():
        return selection
    lists = parse_route(selection.route)
    for word in (word for words in lists.values() for word in words):
        resolve(word, registry)
    wanted, unwanted = [*lists["only"], *lists["also"]], lists["skip"]
    if clash := contradiction(wanted, unwanted, registry):
        raise _unclear(selection.route, f"it both asks for and leaves out {clash}")
    clash = contradiction(wanted, selection.skip, registry) or contradiction(selection.only, unwanted, registry)
    if not clash and selection.only and wanted and _named(wanted, registry) != _named(selection.only, registry):
        clash = "who takes part"
    if clash:
        raise bad_input(f"--route contradicts --only or --skip about {clash}", "Give one of the two.")
    return replace(
        selection,
        route="",
        only=selection.only or tuple(lists["only"]),
        also=(*selection.also, *lists["also"]),
        skip=(*selection.skip, *unwanted),
    )


def parse_route(route: str) -> dict[str, list[str]]:
    text = " ".join(route.lower().replace("’", "'").split()).strip(" .!").removeprefix("please ")
    text = re.sub(rf"^{_ALL},? (?:but not|but|except(?: for)?|without) ", "without ", text)
    lists: dict[str, list[str]] = {"only": [], "also": [], "skip": []}
    for clause in re.split(
        rf"[;.] |;|,? but |(?:,? and|,)? (?=(?:{_NO}) )|(?:,? and|,) (?=(?:only|just|use|also) )", text
    ):
        found = next((found for form in _FORMS if (found := re.fullmatch(form, clause.strip()))), None)
        if not found:
            raise _unclear(route, "a part of it is empty")
        for name, words in found.groupdict().items():
            lists[name] += _names(words, route, choice_allowed=name == "skip")
    return lists


def contradiction(
    wanted: list[str] | tuple[str, ...], unwanted: list[str] | tuple[str, ...], registry: Registry
) -> str:
    """A wanted word of which nothing would be left."""
    gone = {name for word in unwanted for name in resolve_skipped(word, registry)}
    for word in wanted:
        names = resolve(word, registry).names
        if word in unwanted or (names and gone.issuperset(names)):
            return word
    return ""


def _names(words: str, route: str, *, choice_allowed: bool) -> list[str]:
    names = []
    for item in re.split(r"[,&]| and | or | nor | \+ ", f" {words} "):
        parts = [part for part in item.split() if part not in _FILLER]
        if _GRAMMAR.intersection(parts) or len(parts) > 2:
            raise _unclear(route, f"'{item.strip()}' is not a name")
        names += [{"clis": "cli", "apis": "api", "subscriptions": "subscription"}.get(part, part) for part in parts]
    if not names:
        raise _unclear(route, "it names nothing")
    if " or " in words and not choice_allowed:
        raise _unclear(route, "'or' does not say which")
    return names


def _named(words: list[str] | tuple[str, ...], registry: Registry) -> set[str]:
    return {name for word in words for name in resolve(word, registry).names}


def _unclear(route: str, why: str) -> StopError:
    return bad_input(f"the route '{route}' is unclear: {why}", _EXAMPLES)
