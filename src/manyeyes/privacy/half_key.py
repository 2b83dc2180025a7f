"""A text that breaks off may do so inside a key, and the redactor knows only whole ones."""

import string

_KEY_CHARACTERS = string.ascii_letters + string.digits + "_-+/="
SHORTEST_WITH_A_DIGIT = 8  # fewer characters than this are a vendor's prefix at most
SHORTEST = 16  # longer than nearly every word
LONGEST = 4_000  # beyond this it is a model that loops


def without_half_a_key(text: str) -> str:
    """The text without its last run of characters, if that could be the start of a key."""
    whole = text.rstrip()
    before = whole.rstrip(_KEY_CHARACTERS)
    last_run = whole[len(before) :]
    if len(last_run) > LONGEST:
        return text
    has_digit = any(character.isdigit() for character in last_run)
    shortest = SHORTEST_WITH_A_DIGIT if has_digit else SHORTEST
    return before if len(last_run) >= shortest else text
