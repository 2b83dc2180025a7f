"""Real rounds on the stand-in vendor, for the reports to be made from."""


def finding(title, quote="", where="", severity="high", why="It goes wrong."):
    lines = [f"### [{severity}] {title}", where and f"Where: {where}", quote and f"Quote: {quote}", f"Why: {why}"]
    return "\n".join(filter(None, lines)) + "\nFix: Mend it.\n\n"


def answer(*findings):
    return ("".join(findings) or "No findings.\n\n") + "## UNASKED\nNothing.\n\nREVIEW-COMPLETE\n"


def reviewed(rig, reply, *args, env=None, code=0):
    """The round's folder. `reply` is one reviewer's."""
    model = f"m{len(rig.vendor.calls())}"
    rig.vendor.script(model, reply)
    rig.channels(a=rig.api(model))
    ran = rig.run("review", *args, env=env)
    assert ran.code == code, ran.output
    return rig.round()
