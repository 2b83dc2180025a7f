"""The redactor of a hook, which starts with none of the command line's set-up."""

import os

from manyeyes.channels.keys import Keys, read_keys_file
from manyeyes.channels.settings import load_settings
from manyeyes.privacy.redact import Redactor


def redactor() -> Redactor:
    made = Redactor(Keys(os.environ, read_keys_file()).held())
    made.terms = load_settings().defaults.mask
    return made
