"""The words by which each failure is known in a log."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# What GitHub, or its CLI, says when it cannot list pull requests.
GITHUB_LIMIT = _any(r"API rate limit (already )?exceeded", "secondary rate limit")
GITHUB_DOWN = _any(
    GITHUB_LIMIT.pattern,
    r"\b(HTTP(/[\d.]+)?|status( code)?|error|answered|returned)\W{1,3}5\d\d\b",
    r"bad gateway|service unavailable|gateway time-?out|internal server error",
    r"could not resolve (host|to a repository)|error connecting to|no such host|name resolution",
    r"bad credentials|gh auth login|\bgh: (command )?not found|command not found: gh\b",
)

# What a shell or an agent CLI says when a lane fails.
MISSING = _any(
    r"command not found|: not found|not installed|no such file|ENOENT|is not recognized|no_binary",
    r"not (found )?(in|on) \$?PATH|\b(CLI|binary|executable)\b.{0,40}\b(missing|not found|unavailable)",
)
OUTDATED = _any(
    r"(unknown|unrecognized|unexpected|unsupported|invalid|no such) (option|flag|argument|(sub)?command)",
    r"\b(lacks?|missing|without|no|not (support|expose|list|have|advertise))\b.{0,50}(--\w|\bflag|subcommand)",
    r"too old",
)
LOGIN = _any(
    r"\b40[13]\b|unauthori[sz]ed|not logged in|\blog ?in\b|authenticat(ion|e)\b|(invalid|incorrect).{0,12}key",
    r"\b(auth|no_key)\b|token.{0,12}expired",
)
LIMITED = _any(r"\b429\b|rate.?limit|too many requests|quota|usage limit")
SLOW = _any(r"time[d ]*out|deadline")
COLLISION = _any("failed to refresh available models")
ERROR = _any(r"\b(error|fatal|fail(ed|ure)|panic|traceback|killed|denied|missing|not found|cannot|unable)\b")
FATAL = _any(MISSING.pattern, OUTDATED.pattern, LOGIN.pattern, LIMITED.pattern, SLOW.pattern, ERROR.pattern)

# Lines that are no failure. A preflight may keep the rows of --help, and a banner shows which CLI a lane ran.
HELP_ROW = _any(r"--?\w[\w-]*(, --[\w-]+)?( \S+)? {2,}")
BANNER = _any(r"^\W*(model|cli|binary|provider)\b\W*[:=]", r"^[\w -]{1,30} v\d+\.\d+")
