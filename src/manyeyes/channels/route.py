"""--route: plain words to a selection, by a small fixed grammar. Whatever it does not cover is an error."""

import re
from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.names import all_named, contradiction, resolve
from manyeyes.channels.registry import Registry
from manyeyes.channels.selection import Selection
from manyeyes.core.problems import StopError, bad_input

_DO_NOT_USE = r"(?:do not|don't|dont|never) (?:use|ask|call)"
_WITHOUT = rf"without|except(?: for)?|excluding|exclude|skip|drop|avoid|{_DO_NOT_USE}|not|no"
_EVERYONE = r"(?:use )?(?:all|everything|everyone|everybody|anything|anyone)"
_EVERYONE_BUT = rf"^{_EVERYONE},? (?:but not|but|except(?: for)?|without) "

_BEFORE_A_REFUSAL = rf"(?:,? and|,)? (?=(?:{_WITHOUT}) )"
_BEFORE_A_REQUEST = r"(?:,? and|,) (?=(?:only|just|use|also) )"
_BETWEEN_CLAUSES = rf"[;.] |;|,? but |{_BEFORE_A_REFUSAL}|{_BEFORE_A_REQUEST}"
_BETWEEN_NAMES = r"[,&]| and | or | nor | \+ "

# The first form that fits a clause wins. Its groups are named after the lists of RouteWords that they fill.
_CLAUSE_FORMS = (
    r"(?:use )?(?P<also>.+) (?:instead of|rather than|in place of) (?P<skip>.+)",
    r"replace (?P<skip>.+) (?:with|by) (?P<also>.+)",
    rf"(?:{_WITHOUT}) (?P<skip>.+)",
    r"(?:also(?: use)?|add|plus) (?P<also>.+)",
    r"(?:use |ask |with )?(?:only|just)(?: use| ask)? (?P<only>.+)",
    r"(?:use |ask )?(?P<only>.+) only",
    r"(?:use |ask )?(?P<only>.+)",
)
_FILLER = {"the", "any", "please", "channel", "channels", "model", "models", "ones", "routes"}
_KEYWORDS = {"only", "just", "not", "no", "without", "except", "instead", "of", "but", "use", "if", "unless", "maybe"}
_SINGULARS = {"clis": "cli", "apis": "api", "subscriptions": "subscription"}
_MOST_WORDS_IN_AN_ITEM = 2  # more than that is a sentence
_EXAMPLES = 'Say "only codex and gemini", "without grok", "don\'t use X or Y", "X instead of Y" or "CLI only".'


class RouteWords(NamedTuple):
    """The names in a route, by what is to be done with them."""

    only: list[str]
    also: list[str]
    skip: list[str]


def apply_route(selection: Selection, registry: Registry) -> Selection:
    """The same selection, with its route turned into `only`, `also` and `skip`."""
    if not selection.route.strip():
        return selection
    words = parse_route(selection.route)
    wanted = words.only + words.also
    for word in wanted + words.skip:
        resolve(word, registry)  # refuses an unknown name

    clash = contradiction(wanted, words.skip, registry)
    if clash:
        raise _unclear(selection.route, f"it both asks for and leaves out {clash}")
    clash = _clash_with_flags(wanted, words.skip, selection, registry)
    if clash:
        raise bad_input(f"--route contradicts --only or --skip about {clash}", "Give one of the two.")
    return replace(
        selection,
        route="",
        only=selection.only or tuple(words.only),
        also=(*selection.also, *words.also),
        skip=(*selection.skip, *words.skip),
    )


def _clash_with_flags(wanted: list[str], unwanted: list[str], selection: Selection, registry: Registry) -> str:
    clash = contradiction(wanted, selection.skip, registry) or contradiction(selection.only, unwanted, registry)
    if clash:
        return clash
    if selection.only and wanted and all_named(wanted, registry) != all_named(selection.only, registry):
        return "who takes part"
    return ""


def parse_route(route: str) -> RouteWords:
    text = route.lower().replace("’", "'")
    text = " ".join(text.split())
    text = text.strip(" .!").removeprefix("please ")
    text = re.sub(_EVERYONE_BUT, "without ", text)

    lists: dict[str, list[str]] = {"only": [], "also": [], "skip": []}
    for clause in re.split(_BETWEEN_CLAUSES, text):
        for list_name, phrase in _match_clause(clause.strip(), route).items():
            lists[list_name] += _names_in(phrase, route)
            if " or " in phrase and list_name != "skip":
                raise _unclear(route, "'or' does not say which")
    return RouteWords(**lists)


def _match_clause(clause: str, route: str) -> dict[str, str]:
    for form in _CLAUSE_FORMS:
        found = re.fullmatch(form, clause)
        if found:
            return found.groupdict()
    raise _unclear(route, "a part of it is empty")


def _names_in(phrase: str, route: str) -> list[str]:
    names = []
    for item in re.split(_BETWEEN_NAMES, f" {phrase} "):
        words = [word for word in item.split() if word not in _FILLER]
        if _KEYWORDS.intersection(words) or len(words) > _MOST_WORDS_IN_AN_ITEM:
            raise _unclear(route, f"'{item.strip()}' is not a name")
        for word in words:
            names.append(_SINGULARS.get(word, word))
    if not names:
        raise _unclear(route, "it names nothing")
    return names


def _unclear(route: str, why: str) -> StopError:
    return bad_input(f"the route '{route}' is unclear: {why}", _EXAMPLES)
