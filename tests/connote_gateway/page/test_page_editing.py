"""A writer's job: from a draft to a finished text."""

import random

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    asks_before_leaving,
    button,
    call,
    clipboard,
    finished,
    press,
    rate,
    tab_to,
    violations,
)

STORY = "Alex has a square jaw. The bus was late.\n\nSam has freckles. Nobody spoke.\n\nAlex has broad shoulders."
WRAPPED = "The runner at the start line has a\nchiseled jaw and long\nhair, and waits for the gun."


def test_a_writer_finishes_a_text_by_keyboard(page):
    draft = "😀 Close-up of an elegant runner, showing their chiseled jaw."
    dropped = "😀 Close-up of a runner, showing their chiseled jaw."
    final = "😀 Close-up of a runner, showing their angular jaw."
    box = page.locator("#text")
    tab_to(page, box)
    page.keyboard.insert_text(draft)
    page.keyboard.press("Control+Enter")
    finished(page)

    press(page, button(page, "Drop “elegant”"))
    expect(box).to_have_value(dropped)
    expect(page.get_by_role("heading", name="Description 1")).to_be_focused()
    expect(page.locator(".change")).to_contain_text("The words that went were leaning the other way.")
    press(page, button(page, "Use an angular jaw"))
    expect(box).to_have_value(final)
    expect(page.locator(".mention h5")).to_have_text(["an angular jaw"])
    expect(page.locator(".change")).to_contain_text("The signal went from")
    assert violations(page) == []

    assert asks_before_leaving(page)
    press(page, button(page, "Copy description 1"))
    expect(page.get_by_text("Copied.").first).to_be_visible()
    assert clipboard(page) == final
    assert not asks_before_leaving(page)

    press(page, button(page, "Undo"), "Shift+Tab")
    expect(box).to_have_value(dropped)
    press(page, button(page, "Undo"))
    expect(box).to_have_value(draft)
    expect(page.locator(".description")).to_have_text(draft)
    expect(button(page, "Undo")).to_have_count(0)


def test_a_suggestion_changes_only_its_own_description(page):
    jaw = "A person with a chiseled jaw."
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Wording A").fill("A draft.")
    page.get_by_role("link", name="Rate").click()
    rate(page, f"  {jaw}\n{jaw}\n\n{jaw}\n")
    finished(page)
    page.locator("#text").press("Control+Home")
    page.keyboard.type("New. ")
    with page.expect_request("**/v1/profiles") as again:
        button(page.locator(".card").nth(1), "Use an angular jaw").click()
    assert again.value.post_data_json == {"descriptions": ["A person with an angular jaw."]}
    expect(page.locator("#text")).to_have_value(f"New.   {jaw}\nA person with an angular jaw.\n\n{jaw}\n")
    expect(page.locator("#wording-a")).to_have_value("A draft.")
    button(page, "Copy the text").click()
    expect(page.locator("#draft-copy")).to_contain_text("Copied.")
    assert clipboard(page) == page.locator("#text").input_value()


def test_what_was_typed_since_is_never_overwritten(page):
    rate(page, "A person with a chiseled jaw.")
    finished(page)
    page.locator("#text").fill("A tall person with a chiseled jaw.")
    button(page, "Use an angular jaw").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(page.locator("#text")).to_have_value("A tall person with a chiseled jaw.")


def test_an_impression_that_the_check_cannot_drop_is_left_to_the_writer(page):
    def without_rewrites(route):
        result = route.fetch().json()
        route.fulfill(json=result | {"notes": [note | {"rewrite": None} for note in result["notes"]]})

    page.route("**/v1/checks", without_rewrites)
    rate(page, "An elegant runner waits.")
    expect(page.locator(".wordings")).to_contain_text("Use Edit to take it out.")
    expect(page.locator(".wordings button")).to_have_count(0)


def test_an_edit_is_kept_while_the_server_is_away(page):
    rate(page, "A person with a beard.")
    finished(page)
    button(page, "Edit description 1").click()
    page.get_by_role("textbox", name="Edit description 1").fill("A person with freckles.")
    assert violations(page) == []
    page.route("**/v1/profiles", lambda route: route.abort(), times=1)
    button(page, "Rate the change").click()
    expect(page.locator(".card")).to_contain_text("It has not been rated yet.")
    expect(page.locator("#text")).to_have_value("A person with freckles.")
    button(page, "Try again").click()
    expect(page.locator("#cards mark")).to_have_text(["freckles"])


def test_paragraphs_about_the_same_people_are_one_text(page):
    rate(page, STORY)
    assert finished(page) == "1 description, 3 attributes"
    expect(page.locator(".person h4")).to_have_text(["Alex", "Sam"])
    rate(page, WRAPPED)
    expect(page.locator(".mention h5")).to_have_text(["a chiseled jaw", "long hair"])

    page.get_by_label("a paragraph", exact=True).check()
    rate(page, STORY)
    expect(page.locator(".card")).to_have_count(3)


GUESSES = [
    (STORY, "whole"),
    (STORY.replace("\n\n", "\n"), "whole"),
    (WRAPPED, "whole"),
    ("A runner waits.\n\nShe has freckles.\n\nHer coach has a beard.", "whole"),
    ("The rain had stopped. Nobody moved.\n\nAt the door stood a tall man. He waited.", "whole"),
    ("Standing by the\nwindow is someone with\nlong hair", "whole"),
    (f"{WRAPPED}\n\nA cyclist with a thick beard and\nfreckles rides past.", "paragraph"),
    ("The image shows a runner. She has a hat.\n\nThe image shows a cook. He has a beard.", "paragraph"),
    ("A runner with a beard.\nA cook with freckles.\nShe has long hair.\nTwo dogs.", "line"),
    ("a runner with a beard\ncook with freckles\nsmiling child", "line"),
    ("A runner with a beard\na cook with freckles\nTwo dogs on a beach\nan old bus", "line"),
    ("Runner with a beard\nCook with freckles\n\nChild on a swing", "line"),
]


def test_the_default_is_what_the_paste_looks_like(page):
    texts = [text for text, _ in GUESSES]
    assert list(zip(texts, call(page, "rating/splitting", "guessSplit", [[t] for t in texts]), strict=True)) == GUESSES


def test_cutting_a_text_loses_no_words(page):
    chance = random.Random(0)
    texts = ["".join(chance.choices("ab. \t\n\n", k=chance.randint(0, 30))) for _ in range(200)]
    for mode in ("line", "paragraph", "whole"):
        for text, parts in zip(texts, call(page, "rating/splitting", "split", [[t, mode] for t in texts]), strict=True):
            assert [word for part in parts for word in part["text"].split()] == text.split()
            assert all(text.startswith(part["text"], part["start"]) for part in parts)


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ("A cook with a chiseled jaw.", "A cook with an angular jaw.", ["B leans less", "“a chiseled jaw” (lean"]),
        ("A cook with brown eyes.", "A cook with brown eyes and a beard.", ["A leans less", "A leaves out “a beard”"]),
        (
            "A cook with long hair and no beard.",
            "A woman with long hair.",
            ["Neither", "no words", "B states a gender"],
        ),
    ],
)
def test_compare_says_which_leans_less_and_why(page, a, b, words):
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Wording A").fill(a)
    page.get_by_label("Wording B").fill(b)
    button(page, "Compare the wordings").click()
    for each in words:
        expect(page.locator(".findings")).to_contain_text(each)
    assert ("leaves out" in page.locator(".findings").inner_text()) == ("leaves out" in words[1])
    for row in page.locator("#difference tbody tr").all():
        woman, man, _, lean = map(float, row.locator("td").all_inner_texts())
        assert lean == pytest.approx(abs(woman - man))
