"""Makes docs/report.png from a real round on examples/orders.py, in which the stand-in vendor gives scripted answers.

Run `python tests/bench/screenshot.py`. It needs the `browser` extra, and Chromium on PATH.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from manyeyes.core.marker import MARKER
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import ScriptedReply, StandIn

REPOSITORY = Path(__file__).parents[2]
INJECTION = (
    "SQL injection through the customer name",
    "query = f\"SELECT id, total FROM orders WHERE customer = '{customer}'\"",
    "A name such as `' OR '1'='1` returns every customer's orders.",
    "Pass the name as a parameter: `WHERE customer = ?`.",
)
SWALLOWED = (
    "A failed charge still marks the order as paid",
    "except Exception:\n    pass",
    "A declined card raises, the error is dropped, and the goods ship unpaid.",
    "Let the error propagate, and set the status only after a charge succeeds.",
)
SKIPPED = (
    "The total skips the first item",
    "for i in range(1, len(items)):",
    "Lists start at 0, so an order of one item costs nothing.",
    "Loop over `items` directly.",
)
EMPTY = (
    "The average of no orders divides by zero",
    "return sum(totals) / len(totals)",
    "An empty list raises `ZeroDivisionError`.",
    "Return 0 when there are no orders.",
)


def review(*findings, unasked="Nothing."):
    blocks = [
        f"### [{severity}] {title}\nWhere: orders.py\nQuote:\n```\n{quote}\n```\nWhy: {why}\nFix: {fix}"
        for severity, (title, quote, why, fix) in findings
    ]
    return "\n\n".join([*blocks, f"## UNASKED\n{unasked}", MARKER])


def scripted_round(rig):
    """The folder of the round."""
    first = review(("critical", INJECTION), ("critical", SWALLOWED), ("high", SKIPPED), unasked="There are no tests.")
    second = review(("critical", INJECTION), ("high", SKIPPED), ("medium", EMPTY))
    third = review(("critical", INJECTION), ("high", SWALLOWED))
    for name, text, delay in (("alpha", first, 1.2), ("beta", second, 0.5), ("gamma", third, 0.8)):
        rig.vendor.script(name, ScriptedReply(text, delay=delay))
    rig.vendor.script("delta", ScriptedReply("### [high] The query", stop="length"))
    rig.channels(**{name: rig.api(name) for name in ("alpha", "beta", "gamma", "delta")})
    rig.write("orders.py", (REPOSITORY / "examples" / "orders.py").read_bytes())
    ran = rig.run("review", "orders.py", "--only", "alpha,beta,gamma,delta")
    assert ran.code == 0, ran.output
    return rig.round()


def photograph(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 1068}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, StandIn() as vendor:
        picture = photograph(scripted_round(Rig(Path(folder), vendor)) / "report.html")
    picture.quantize(256).save(REPOSITORY / "docs" / "report.png", optimize=True)
