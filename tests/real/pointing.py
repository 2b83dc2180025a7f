"""What logs an agent CLI in and sends it to the stand-in."""

from typing import NamedTuple

KEY = "stand-in"


class Pointing(NamedTuple):
    vendor: str
    model: str
    args: tuple = ()  # ahead of the product's own
    env: dict | None = None
    files: dict | None = None  # below the home folder
    shell: str = ""  # run by the wrapper before the program
    agent: str = ""  # the adapter, if its name is not the program's
    fields: dict | None = None  # more fields of the channel
    problems: dict | None = None  # case of the matrix: problem code, where this CLI cannot tell the usual one
