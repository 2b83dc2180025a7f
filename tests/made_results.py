"""The parts of a result.json, whole and plausible, for the tests that give a writer a result of their own."""

from manyeyes.review.conclude import empty_result


def reviewer(channel, **fields):
    return {
        "channel": channel,
        "seat": channel,
        "vendor": channel,
        "model": f"{channel}-1",
        "billing": "paid",
        "covers": "all",
        "counts": True,
        "never_read": False,
        "ok": True,
        "problem": None,
        "findings": 1,
        "answer": f"answers/{channel}.md",
        "cost_usd": 0.02,
        "started_at": 1_800_000_000,
        "seconds": 10,
        "tokens": {"input": 900, "output": 80},
        **fields,
    }


def finding(title="It divides by zero", start=None, end=None, by=None, **fields):
    """`by` is the severity that each channel gave."""
    by = by or {"a": "high"}
    severities = {}
    sources = []
    for channel, severity in by.items():
        severities.setdefault(severity, []).append(channel)
        claim = {"index": 0, "severity": severity, "title": title, "text": f"So says {channel}."}
        sources.append({"channel": channel, "vendor": channel, **claim, "quote_status": "verified"})
    return {
        "id": "abc123",
        "severity": sources[0]["severity"],
        "severities": severities,
        "disputed": len(severities) > 1,
        "title": title,
        "path": "mean.py",
        "line": 3,
        "end_line": None,
        "place": None,
        "removed": False,
        "span": None if start is None else {"piece": 0, "start": start, "end": end},
        "quote": "len(values)",
        "quote_status": "verified",
        "where": "mean",
        "why": "The list may be empty.",
        "fix": "Check it.",
        "vendors": list(by),
        "sources": sources,
        **fields,
    }


def finished(*findings, **fields):
    return empty_result(None, "finished").as_json() | {
        "verdict": "findings" if findings else "clean",
        "reviews": {"seated": 3, "valid": 2, "vendors": 2, "required": 1},
        "material": {"name": "mean.py", "files": ["mean.py"], "left_out": []},
        "reviewers": [reviewer("a"), reviewer("b"), reviewer("c", ok=False, counts=False, problem="timeout")],
        "findings": list(findings),
        **fields,
    }
