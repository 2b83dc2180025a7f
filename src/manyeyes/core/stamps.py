"""Times and hashes, as they stand in names and in stored files."""

import hashlib
import os
import time


def iso(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def compact_time(moment: float) -> str:
    """For file names, which then sort by time."""
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(moment))


def new_run_id() -> str:
    return f"{compact_time(time.time())}-{os.urandom(2).hex()}"


def fingerprint(text: str, length: int) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:length]
