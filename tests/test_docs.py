import json
import re
import shlex
from pathlib import Path

import pytest

import connote
from connote.settings import Settings
from tests.support.processes import run_connote

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_shows_real_output():
    command, _, shown = blocks("README.md", "console")[0].partition("\n")
    assert run_connote(*shlex.split(command)[2:], env={"PYTHONIOENCODING": "utf-8"}).stdout == shown


def test_the_documented_profile_is_real():
    shown = json.loads(blocks("docs/profiles.md", "json")[0])
    assert shown == connote.profile("A person with a firm jaw.").model_dump(mode="json")


def test_the_python_examples_run(server_url, capsys):
    exec("\n".join(blocks("docs/python.md", "python")).replace("http://127.0.0.1:8000", server_url), {})
    assert "woman=6.67" in capsys.readouterr().out


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path
        assert target.exists()
        assert not anchor or re.search(
            rf"^#+ {anchor.replace('-', '.')}$", target.read_text(encoding="utf-8"), re.I | re.M
        )
