"""A model's edits are read in any usual form, and are made whole or not at all."""

import pytest
from made_pipelines import BROKEN, FIXED

from manyeyes.answers.edits import EditError, parse_edits
from manyeyes.sandbox.editing import make_edits

BLOCK = "<<<<<<< SEARCH\n    return a - b\n=======\n    return a + b\n>>>>>>> REPLACE"
HUNK = " def add(a, b):\n-    return a - b\n+    return a + b\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "answer",
    [
        f"calc.py\n{BLOCK}",
        f"Here it is.\n\n**calc.py**\n```python\n{BLOCK}\n```\nDone.",
        f"```python\ncalc.py\n{BLOCK}\n```",
        "### File: `calc.py`\n<<<<<<< SEARCH\na - b\n=======\na + b\n>>>>>>> REPLACE",
        f"FILE: calc.py\n\n```python\n{FIXED}```\nRun it so:\n```sh\npython calc.py\n```",
        f"```python calc.py\n{FIXED}```",
        f"```diff\ndiff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n{HUNK}```",
        f"--- calc.py\n+++ calc.py\n@@ -7,9 +7,1 @@\n{HUNK}\nThat is all.",
    ],
)
def test_edits_in_any_usual_form(tmp_path, answer, ending):
    (tmp_path / "calc.py").write_bytes(BROKEN.replace("\n", ending).encode())
    make_edits(parse_edits(answer), tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "calc.py": FIXED.replace("\n", ending).encode()
    }


def test_files_are_made_and_deleted(tmp_path):
    (tmp_path / "old.py").write_text("x\n")
    answer = "--- /dev/null\n+++ b/a/made.py\n@@ -0,0 +1 @@\n+y\n--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    make_edits(parse_edits(answer + "README.md\n```md\n```sh\nls\n```\n```"), tmp_path)
    files = {path.name: path.read_text() for path in tmp_path.rglob("*.*")}
    assert files == {"made.py": "y\n", "README.md": "```sh\nls\n```\n"}


@pytest.mark.parametrize(
    "bad",
    [
        *(
            f"FILE: {path}\n```\nx\n```"
            for path in ("../x", "a/../../x", "..\\x", ".GIT/config", "out/x", "a/.env.local")
        ),
        "FILE: {outside}/x\n```\nx\n```",
        "FILE: open.py\n```\nx",
        "FILE: calc.py\n```\nkey = '[REDACTED:key]'\n```",
        f"twice.py\n{BLOCK}",
        f"missing.py\n{BLOCK}",
    ],
)
def test_one_bad_edit_makes_none(tmp_path, bad):
    folder = tmp_path / "repo"
    folder.mkdir()
    (folder / "calc.py").write_text(BROKEN)
    (folder / "twice.py").write_text(BROKEN * 2)
    (folder / "out").symlink_to(tmp_path)

    with pytest.raises(EditError):
        make_edits(parse_edits(f"calc.py\n{BLOCK}\n{bad.format(outside=tmp_path)}"), folder)

    assert (folder / "calc.py").read_text() == BROKEN
    assert list(tmp_path.iterdir()) == [folder]
