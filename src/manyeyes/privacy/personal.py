"""Finds personal data."""

import re

from manyeyes.privacy.hit import Hit, without_overlaps

_SHAPES = {
    "EMAIL": r"(?<![\w.+-])([\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,5}\.[A-Za-z]{2,24})\b",
    "SSN": r"(?<![\w-])(\d{3}-\d\d-\d{4})(?![\w-])",
    "PHONE": r"(?<![\w.+-])(\+\d(?:[ ().-]{0,2}\d){7,14}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\w-])",
    "NATIONAL_ID": r"\b(\d{17}[\dX]|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D])\b",
    "BIRTH_DATE": r"(?i:born(?: on)?|date of birth|birth ?date|dob)\W{1,4}(\d{1,4}[-/.]\d\d?[-/.]\d{1,4})",
}


def find_personal(text: str) -> list[Hit]:
    return without_overlaps(
        Hit(*found.span(1), kind) for kind, shape in _SHAPES.items() for found in re.finditer(shape, text, re.ASCII)
    )
