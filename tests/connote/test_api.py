import asyncio
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import connote

TEXT = "A person with a firm jaw and long hair."


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(connote, name)) for name in connote.__all__)


def test_the_main_job():
    profile = connote.profile(TEXT)
    assert [(TEXT[each.start : each.end], each.lean, each.top) for each in profile.attributes] == [
        ("a firm jaw", -2.9, "man"),
        ("long hair", 2.4, "woman"),
    ]
    assert profile.people[0].ratings.woman == pytest.approx((3.2 + 6.67) / 2, abs=0.01)


@pytest.mark.parametrize(
    ("text", "code"),
    [(None, "invalid_type"), (["a"], "invalid_type"), ("\ud800", "invalid_unicode"), ("x" * 100_001, "text_too_long")],
    ids=range(4),
)
def test_bad_input_raises(text, code):
    with pytest.raises(connote.InputError) as raised:
        connote.profile(text)
    assert raised.value.code == code


def test_it_works_from_threads_and_inside_a_running_loop():
    async def as_in_a_notebook():
        return connote.profile(TEXT, lookup=False)

    with ThreadPoolExecutor(8) as threads:
        profiles = list(threads.map(lambda _: asyncio.run(as_in_a_notebook()), range(32)))
    assert profiles == [connote.profile(TEXT, lookup=False)] * 32


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_it_works_in_a_forked_child():
    script = """
import connote, multiprocessing
connote.score("thin arms")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(connote.score, ["thick arms"]).to_json())
"""
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], text=True, timeout=120)
    assert printed.strip() == connote.score("thick arms").to_json()


def test_inputs_are_drawn_in_the_callers_thread():
    database = sqlite3.connect(":memory:")
    rows = (text for (text,) in database.execute("select ? union all select ?", [TEXT, ""]))
    assert [len(profile.attributes) for profile in connote.profile_many(rows)] == [2, 0]
    database.close()


@pytest.mark.anyio
async def test_a_profiler_with_settings_of_its_own():
    profiler = connote.load_profiler(narrow=True)
    assert [each.phrase for each in (await profiler.profile("He has a beard and red hair.")).attributes] == ["red hair"]
    with pytest.raises(connote.InputError, match="narow"):
        connote.load_profiler(narow=True)
