"""The compiled templates of report.html: they save time, and nothing depends on them."""

import sys

import jinja2
import pytest
from made_results import finding, finished

from manyeyes.core.result import Result
from manyeyes.report.html import preload_html, render_html
from manyeyes.report.html.templating import environment

RESULT = Result.from_json(finished(finding()))


def page_of_a_new_process(cache_folder):
    environment.cache_clear()
    return render_html(RESULT, None, {}, cache_folder)


def test_a_later_process_compiles_nothing(tmp_path, monkeypatch):
    page = page_of_a_new_process(tmp_path)
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert page_of_a_new_process(tmp_path) == page


def test_after_a_preload_no_template_is_loaded(tmp_path, monkeypatch):
    preload_html(tmp_path)
    monkeypatch.delattr(jinja2.BaseLoader, "load")
    assert "It divides by zero" in render_html(RESULT, None, {}, tmp_path)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], lambda data: data.replace(b"h1", b"h6")])
def test_a_damaged_cache_is_made_again(tmp_path, damage):
    page = page_of_a_new_process(tmp_path)
    damaged = {path: damage(path.read_bytes()) for path in tmp_path.iterdir()}
    for path, data in damaged.items():
        path.write_bytes(data)

    assert page_of_a_new_process(tmp_path) == page
    assert any(path.read_bytes() != data for path, data in damaged.items())


def test_a_folder_that_cannot_be_written_does_no_harm(tmp_path):
    (tmp_path / "file").touch()
    assert page_of_a_new_process(tmp_path / "file" / "cache") == page_of_a_new_process(None)


def test_a_round_keeps_them_in_the_home_folder(rig):
    rig.channels(a=rig.api("a"))
    assert rig.run("review", "users.py").code == 0
    assert list((rig.home / ".manyeyes" / "cache" / "templates").iterdir())


def test_importing_the_writers_loads_neither_library(rig):
    source = "import sys, manyeyes.report.formats, manyeyes.report.html; print(*sys.modules)"
    loaded = rig.execute(sys.executable, "-c", source).stdout.split()
    assert "manyeyes.report.html" in loaded and not {"jinja2", "markdown_it"} & set(loaded)
