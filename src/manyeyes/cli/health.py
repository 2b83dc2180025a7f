"""doctor and selftest."""

from manyeyes.cli import flags
from manyeyes.record.console import Console


def doctor(*, channels: flags.ChannelsFile = None, as_json: flags.JsonFlag = False, console: Console) -> int:
    """Show which keys and agent CLIs this machine has, and what is broken."""
    from manyeyes.health import doctor

    return doctor.doctor(console, channels, as_json=as_json)


def selftest(*, console: Console) -> int:
    """Check this installation against a stand-in vendor. Contacts nobody."""
    from manyeyes.health.selftest import selftest as run

    return run(console)
