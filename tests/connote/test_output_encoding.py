"""Redirected output is UTF-8 whatever the locale. An ASCII locale stands in for a Windows code page."""

import pytest

from tests.support.processes import run_connote

LEGACY_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
TEXT = "Łucja 😀 has long hair."


@pytest.mark.parametrize("output", ["table", "csv"])
def test_redirected_profiles_are_utf_8(output, tmp_path):
    (tmp_path / "run.csv").write_text(f"id,text\nŁucja,{TEXT}\n", encoding="utf-8")
    done = run_connote("profile", "--file", tmp_path / "run.csv", "--format", output, env=LEGACY_LOCALE)
    assert "Łucja" in done.stdout


def test_redirected_messages_are_utf_8(tmp_path):
    (tmp_path / "connote.toml").write_text('"próg" = 1', encoding="utf-8")
    assert "próg" in run_connote("check", ".", env=LEGACY_LOCALE, cwd=tmp_path).stderr
