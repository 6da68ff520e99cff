"""How ratings are shown and downloaded, against the real model."""

import csv
import io
import json
import random
import re

import httpx
import pytest
from playwright.sync_api import expect

from connote_core.escaping import for_spreadsheet
from connote_core.service.routes import examples
from tests.support.browser import button, call, download, download_rows, finished, rate, violations

FIRM_JAW = "A person with a firm jaw."


def answer_with(page, *attributes):
    """For ratings that the embedded model does not give."""
    [real] = examples.PROFILE["attributes"]
    profile = {**examples.PROFILE, "attributes": [real | each for each in attributes]}
    events = [{"event": "profile", **profile}, {"event": "done", "count": 1}]
    page.route("**/v1/profiles", lambda route: route.fulfill(body="".join(f"{json.dumps(e)}\n" for e in events)))


def test_an_attribute_shows_its_ratings_intervals_and_source(page):
    rate(page, f"{FIRM_JAW}\nA person with wiry arms.")
    assert finished(page) == "2 descriptions, 2 attributes"
    by_people, by_model = page.locator(".mention").all()
    expect(by_people).to_contain_text("Linked most with men")
    expect(by_people).to_contain_text("Rated by people")
    expect(by_model).to_contain_text("Estimated by a model")
    expect(by_people.locator(".chart li")).to_have_text(
        [
            "Woman 3.2, 90% interval 2.5 to 3.9",
            "Man 6.1, 90% interval 5.5 to 6.7",
            "Non-binary 4.3, 90% interval 3.6 to 5.0",
        ]
    )
    track, dot = (by_people.locator(part).first.bounding_box() for part in (".track", ".dot"))
    assert 1 + 6 * (dot["x"] + dot["width"] / 2 - track["x"]) / track["width"] == pytest.approx(3.2, abs=0.05)


def test_highlights_stay_right_after_an_emoji(page):
    text = "👩🏽‍🦰 𝒜 cafe\u0301 😀 guest with a firm jaw 🎉 and long hair."
    rate(page, text)
    finished(page)
    assert page.locator("#cards mark").all_text_contents() == ["a firm jaw", "long hair"]
    assert page.locator(".description").text_content() == text


def test_overlapping_spans_are_all_marked(page):
    answer_with(page, {"start": 0, "end": 10}, {"start": 6, "end": 13}, {"start": 6, "end": 10})
    rate(page, "😀long red hair")
    finished(page)
    marks = [(mark.text_content(), mark.get_attribute("data-mentions")) for mark in page.locator("#cards mark").all()]
    assert marks == [("😀long ", "0"), ("red ", "0 1 2"), ("hai", "2")]


def test_the_pieces_that_a_span_covers_spell_it(page):
    chance = random.Random(0)
    cases = []
    for _ in range(300):
        text = "".join(chance.choices("ab 😀𝒜\u0301\n", k=chance.randint(1, 20)))
        cuts = (sorted(chance.sample(range(len(text) + 1), 2)) for _ in range(chance.randint(0, 5)))
        cases.append([text, [{"start": start, "end": end} for start, end in cuts]])
    for (text, spans), pieces in zip(cases, call(page, "rating/highlights", "pieces", cases), strict=True):
        assert "".join(piece["text"] for piece in pieces) == text
        for index, span in enumerate(spans):
            covered = "".join(piece["text"] for piece in pieces if index in piece["covering"])
            assert covered == text[span["start"] : span["end"]]
            assert sum(index in piece["ending"] for piece in pieces) == 1


def test_markup_is_shown_as_text(page):
    text = "<img src=x onerror=alert(1)> <b>A person</b> &amp; <script>alert(1)</script> with a firm jaw."
    content = json.dumps([{"id": "<i>id</i>", "text": text}]).encode()
    page.set_input_files("#file", {"name": "<u>name.json", "mimeType": "application/json", "buffer": content})
    finished(page)
    assert page.locator(".description").text_content() == text
    expect(page.locator(".card h3")).to_have_text("Description 1: <i>id</i>")
    expect(page.locator("main").locator("img, b, i, u, script")).to_have_count(0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"decisive": False}, "No rating is clearly the highest"),
        ({"negated": True}, "this is absent"),
        ({"in_domain": False, "decisive": False}, "ratings mean little"),
        ({"intervals": None, "decisive": False}, "No intervals"),
    ],
)
def test_an_unsure_rating_names_no_gender(page, changes, words):
    answer_with(page, changes)
    rate(page, FIRM_JAW)
    finished(page)
    expect(page.locator(".mention")).to_contain_text(words)
    assert not re.search(r"\b(wo)?men\b", page.locator(".mention").inner_text())
    assert page.locator(".band").count() == (0 if "intervals" in changes else 3)
    [row] = download_rows(page, "Download Ratings CSV")
    assert row["top"] == ("man" if "negated" in changes else "")
    assert violations(page) == []


def test_a_failed_description_stands_in_its_place(page):
    rate(page, f"{FIRM_JAW}\n{'word ' * 20_001}\nA bus stop.")
    assert finished(page) == "3 descriptions, 1 attribute, 1 could not be rated"
    expect(page.locator(".card")).to_contain_text(["a firm jaw", "100,000", "nothing of how anyone looks"])
    assert violations(page) == []
    page.get_by_label("Show", exact=True).select_option("failed")
    expect(page.locator(".card h3")).to_have_text(["Description 2"])
    page.get_by_label("Show", exact=True).select_option("all")
    expect(page.locator(".card h3")).to_have_text(["Description 1", "Description 2", "Description 3"])


def test_facts_and_impressions_are_told_apart_under_each_person(page, server_url):
    text = "Alex is elegant, and wears a floral dress. Sam has a thick beard."
    [profile] = httpx.post(f"{server_url}/v1/profiles", json={"descriptions": [text]}, timeout=60).json()["profiles"]
    leans = {person["label"]: person["overall_lean"] for person in profile["people"]}
    rate(page, text)
    assert finished(page) == "1 description, 1 attribute, 2 cues"
    expect(page.locator(".person h4")).to_have_text(["Alex", "Sam"])
    shown = [each.split(" ", 1) for each in page.locator(".person strong").all_inner_texts()]
    assert [words for _, words in shown] == ["toward women", "toward men"]
    assert [float(size) for size, _ in shown] == pytest.approx([leans["Alex"], -leans["Sam"]], abs=0.051)
    expect(page.locator(".mentions").first.locator(".kind")).to_have_text(["Impression", "Fact: clothing"])
    expect(page.locator(".mentions").last.locator(".kind")).to_have_text(["Fact"])
    expect(page.locator("#cards mark.impression")).to_have_text(["elegant"])
    assert violations(page) == []
    rate(page, "Kim has a handsome face and a handsome beard.")
    for phrase, kind in [("a handsome face", "Impression"), ("a handsome beard", "Fact")]:
        expect(page.locator(".mention", has_text=phrase).locator(".kind")).to_have_text(kind)


def test_downloads_hold_what_the_server_said(page, server_url):
    texts = ['=HYPERLINK("x"), é 😀 with a firm jaw and long hair.', "A bus stop;@SUM(A1)"]
    rate(page, "\n".join(texts))
    finished(page)
    profiles = httpx.post(f"{server_url}/v1/profiles", json={"descriptions": texts}, timeout=60).json()["profiles"]
    saved = [json.loads(line) for line in download(page, "Download JSON Lines").splitlines()]
    for attribute in saved[0]["attributes"]:
        attribute.pop("suggestions", None)
    assert saved == [profile | {"text": text} for profile, text in zip(profiles, texts, strict=True)]

    table = download(page, "Download Ratings CSV")
    jaw, hair, stop = csv.DictReader(io.StringIO(table.removeprefix("\ufeff")))
    assert table.startswith("\ufeff")
    assert (jaw["text"], stop["text"]) == (f"'{texts[0]}", "A bus stop;'@SUM(A1)")
    assert (jaw["lean"], jaw["woman_low"], hair["phrase"], hair["id"]) == ("-2.9", "2.48", "long hair", "0")


def test_cells_are_made_safe_as_the_command_makes_them(page):
    chance = random.Random(0)
    texts = ["".join(chance.choices('a=+-@＝;,"\t\n \xa0\u202e😀', k=chance.randint(0, 8))) for _ in range(1000)]
    cells = call(page, "rating/downloads", "cell", [[text] for text in texts])
    assert [next(csv.reader([cell]))[0] for cell in cells] == [for_spreadsheet(text) for text in texts]


def test_a_thousand_descriptions_are_shown_and_spoken_in_part(page):
    page.evaluate("""() => {
      window.spoken = [];
      const note = (changes) => spoken.push(...changes.map((change) => change.addedNodes[0].textContent));
      new MutationObserver(note).observe(document.getElementById("announcer"), { childList: true });
    }""")
    content = "\n".join(f"Guest {number} has a firm jaw." for number in range(1, 1001)).encode()
    page.set_input_files("#file", {"name": "many.txt", "mimeType": "text/plain", "buffer": content})
    assert finished(page) == "1,000 descriptions, 1,000 attributes"
    assert 2 <= len(page.evaluate("spoken")) <= 8  # One every ten seconds, at most.
    expect(page.locator(".card")).to_have_count(25)
    button(page, "Next page").click()
    expect(page.get_by_role("heading", name="Description 26")).to_be_focused()
    expect(page.locator("#page")).to_have_text("Page 2 of 40")
    assert len(download(page, "Download JSON Lines").splitlines()) == 1000


def test_a_long_description_shows_its_attributes_in_parts(page):
    rate(page, "She has freckles. " * 30)
    finished(page)
    assert (page.locator("#cards mark").count(), page.locator(".mention").count()) == (30, 25)
    button(page, "Show more ratings (5 left)").click()
    expect(page.locator(".mention h5").nth(25)).to_be_focused()
    expect(button(page, "Show more ratings")).to_have_count(0)
