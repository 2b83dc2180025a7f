"""What a hook must find out for itself, since it starts with none of the command line's set-up."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from manyeyes.core.lookup import Json, text_at

if TYPE_CHECKING:
    from manyeyes.privacy.redact import Redactor


def working_folder(hook_input: Json) -> str:
    return text_at(hook_input, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())


def load_redactor() -> "Redactor":
    # These are imported late, since a hook that runs after every command seldom has anything to redact.
    from manyeyes.channels.keys import Keys, read_keys_file
    from manyeyes.channels.settings import load_settings
    from manyeyes.privacy.redact import Redactor

    keys = Keys(os.environ, read_keys_file())
    redactor = Redactor(keys.held())
    redactor.terms = load_settings().defaults.mask
    return redactor
