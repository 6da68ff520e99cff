"""A lead's job: from a file of captions to a ranked list and a download."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    asks_before_leaving,
    button,
    download_rows,
    drop,
    finished,
    overflow,
    press,
    tab_to,
    violations,
)

CAPTIONS = [
    "A bus stop in the rain.",
    "A person with brown eyes.",
    "A woman with long hair.",
    "An elegant person in a floral dress.",
    "A person with a chiseled jaw.",
    "A man with a thick beard.",
]
TABLE = "Image ID,Caption,gender\n" + "".join(
    f"img-{row},{CAPTIONS[row % 6]},{'woman' if row % 2 else 'man'}\n" for row in range(300)
)


def signals(page):
    return [float(each) for each in page.locator(".signal strong").all_inner_texts()]


def test_a_lead_triages_a_file_by_keyboard(page, server_url):
    expect(button(page, "Choose a file")).to_have_accessible_description(
        "or drop one here: text, CSV or JSON. It is sent to this server to be read, and is not kept."
    )
    with page.expect_file_chooser() as chooser:
        press(page, button(page, "Choose a file"))
    chooser.value.set_files({"name": "alt.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    assert finished(page).startswith("300 descriptions")
    expect(page.get_by_role("heading", name="Results for alt.csv")).to_be_focused()

    labelled = [{"text": CAPTIONS[row % 6], "gender": "woman" if row % 2 else "man"} for row in range(300)]
    measures = httpx.post(f"{server_url}/v1/reports", json={"descriptions": labelled}, timeout=60).json()["measures"]
    figures = dict(zip(*(page.locator(f".figures {part}").all_inner_texts() for part in ("dt", "strong")), strict=True))
    assert figures["State or hint at a gender"] == "40%"
    assert figures["Have either, which is avoidable"] == "60%"
    assert figures["Stated genders that differ from your label"] == "100%"
    assert float(figures["Signal, where no gender is stated"]) == pytest.approx(measures["signal"]["value"], abs=0.006)
    expect(page.locator(".card h3").first).to_have_text("Description 4: img-3")
    expect(page.locator(".mention")).to_have_count(0)

    press(page, page.get_by_text("The words behind it"))
    expect(page.get_by_role("row", name="a floral dress")).to_contain_text("(fact)")
    tab_to(page, page.get_by_label("Show", exact=True))
    page.keyboard.press("ArrowDown")
    expect(page.locator("#shown")).to_have_text("Showing 1 to 25 of 200")
    press(page, button(page, "Details of description 4").first)
    press(page, button(page, "Drop “elegant”"))
    expect(page.locator(".card").first).to_contain_text("The signal went from")
    finished(page)
    assert violations(page) == []
    page.set_viewport_size({"width": 320, "height": 800})
    assert overflow(page) == []

    assert asks_before_leaving(page)
    rows = download_rows(page, "Download Descriptions CSV")
    assert not asks_before_leaving(page)
    assert sorted(row["id"] for row in rows) == sorted(f"img-{row}" for row in range(300))
    ranked = [float(row["signal"]) for row in rows]
    assert ranked == sorted(ranked, reverse=True)
    by_id = {row["id"]: row for row in rows}
    assert (by_id["img-3"]["text"], by_id["img-3"]["original_text"]) == ("A person in a floral dress.", CAPTIONS[3])
    assert (by_id["img-9"]["facts"], by_id["img-9"]["impressions"]) == ("a floral dress", "an elegant look")
    assert [by_id[name]["states_gender"] for name in ("img-1", "img-2")] == ["false", "true"]


def test_the_list_is_ranked_and_labels_that_cannot_be_used_are_named(page):
    drop(page, ("coded.jsonl", "".join(f"{json.dumps({'text': text, 'gender': 1})}\n" for text in CAPTIONS).encode()))
    finished(page)
    assert signals(page) == sorted(signals(page), reverse=True)
    expect(page.locator("#summary")).to_contain_text("The “gender” column was not used.")
    page.get_by_label("Order").select_option("input")
    expect(page.locator(".card h3")).to_have_text([f"Description {number}" for number in range(1, 7)])


def test_a_dropped_file_is_rated_and_what_was_typed_is_kept(page):
    page.locator("#text").fill("A draft.")
    page.get_by_role("link", name="Compare").click()
    drop(page, ("alt.txt", "Zoé has a beard.\r\nIt is long.\r\n\r\nA bus.".encode("utf-16")))
    assert finished(page).startswith("3 descriptions")
    for split, count in [("paragraph", 2), ("whole", 1)]:
        page.get_by_label("Each description in it is").select_option(split)
        button(page, "Rate the wording").click()
        expect(page.locator(".card")).to_have_count(count)
    button(page, "Remove the file").click()
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator("#text")).to_have_value("A draft.")


def test_the_text_and_id_columns_can_be_chosen(page):
    drop(page, ("two.csv", b"ref,first try,second try\nr7,She has freckles.,He has a beard.\n"))
    field = page.get_by_label("Text column")
    expect(field).to_be_focused()
    expect(field).to_have_accessible_description("Choose the column to rate.")
    assert violations(page) == []
    field.select_option("second try")
    expect(page.locator("#file-reading")).to_have_text("1 description. The first is “He has a beard.”")
    page.get_by_label("Id column").select_option("ref")
    button(page, "Rate the wording").click()
    expect(page.locator("#cards mark")).to_have_text(["a beard"])
    expect(page.locator(".card h3")).to_have_text("Description 1: r7")


def test_a_column_that_was_only_guessed_is_not_rated_unasked(page):
    drop(page, ("two.csv", b"id,alt,description\na,She has freckles.,A mug.\n"))
    expect(page.locator("#file-reading")).to_be_focused()
    expect(page.locator("#file-reading")).to_contain_text("description")
    assert "--" not in page.locator("#file-reading").inner_text()
    expect(page.locator("#results")).to_be_hidden()


def test_a_bad_record_stands_in_its_place_and_is_not_sent(page):
    with page.expect_request("**/v1/profiles") as sent:
        drop(page, ("run.jsonl", b'{"text": "A bus."}\n{"text": \n{"text": "A cook."}\n'))
    assert finished(page) == "3 descriptions, 0 attributes, 1 could not be rated"
    assert sent.value.post_data_json == {"descriptions": ["A bus.", "A cook."]}
    expect(page.locator(".card").nth(1)).to_contain_text("Line 2")


def test_changes_to_a_file_are_not_replaced_unasked(page):
    drop(page, ("alt.txt", b"A person with a chiseled jaw."))
    button(page, "Use an angular jaw").click()
    with page.expect_event("dialog") as asked:
        drop(page, ("other.txt", b"A bus."))
    asked.value.dismiss()
    expect(page.locator("#cards mark")).to_have_text(["an angular jaw"])


def test_a_file_that_was_not_read_says_why(page, tmp_path):
    drop(page, ("notes.pdf", b"%PDF-1.7"))
    expect(page.get_by_role("alert")).to_contain_text("“notes.pdf” cannot be used")
    expect(page.get_by_role("alert")).to_contain_text("PDF")
    assert violations(page) == []
    drop(page, ("a.txt", b"a"), ("b.txt", b"b"))
    expect(page.get_by_role("alert")).to_contain_text("Drop one file at a time")
    (tmp_path / "big.txt").write_text("x" * (8 * 2**20 + 1))
    page.set_input_files("#file", tmp_path / "big.txt")
    expect(page.get_by_role("alert")).to_contain_text("limit of 8 MiB")
    page.route("**/v1/descriptions?*", lambda route: route.abort(), times=1)
    drop(page, ("a.txt", b"A person with a beard."))
    button(page, "Try again").click()
    assert finished(page) == "1 description, 1 attribute"
