"""One set-up for each real agent CLI. Every module here lists its own in SETUPS: a name, and a function of the URL."""

import importlib
import pkgutil

SETUPS = {
    name: setup
    for module in pkgutil.iter_modules(__path__)
    for name, setup in importlib.import_module(f"{__name__}.{module.name}").SETUPS.items()
}
