import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_core.errors import InputError
from connote_core.profiling.items import Item, Unreadable, as_items, windows


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("tall", Item(0, "0", "tall")),
        ("", Item(0, "0", "")),
        ({"id": "a", "text": "tall", "other": 1}, Item(0, "a", "tall")),
        ({"id": 7, "text": "tall"}, Item(0, "7", "tall")),
        ({"id": 7.0, "text": "tall"}, Item(0, "7", "tall")),
        ({"id": None, "text": "tall"}, Item(0, "0", "tall")),
    ],
)
def test_usable_inputs(value, expected):
    assert list(as_items([value])) == [expected]


@pytest.mark.parametrize(
    ("value", "item_id", "code", "cause"),
    [
        (5, "0", "invalid_type", "text must be a string, not a number"),
        (None, "0", "invalid_type", "not null"),
        (b"tall", "0", "invalid_type", "not bytes"),
        ({"id": "a", "text": ["tall"]}, "a", "invalid_type", "not a list"),
        ({"id": True, "text": "tall"}, "0", "invalid_type", "id must be a string or a whole number, not a boolean"),
        ({"id": float("nan"), "text": "tall"}, "0", "invalid_type", "id must be"),
        ({"id": "a"}, "a", "missing_field", 'no "text"'),
        ("ab\ud83d", "0", "invalid_unicode", "U+D83D at position 2"),
        ({"id": "\udc00", "text": "tall"}, "0", "invalid_unicode", "id is not valid Unicode"),
        (Unreadable("line 3 is torn", id="a"), "a", "unreadable_record", "line 3 is torn"),
    ],
)
def test_a_bad_input_fails_alone(value, item_id, code, cause):
    failed, after = as_items([value, "tall"])
    assert (failed.index, failed.id, failed.error.code) == (0, item_id, code)
    assert cause in failed.error.detail
    assert after == Item(1, "1", "tall")


@pytest.mark.parametrize("inputs", ["tall", b"tall", {"text": "tall"}, None])
def test_one_input_is_not_mistaken_for_many(inputs):
    with pytest.raises(InputError, match="expected a list"):
        as_items(inputs)


@given(st.lists(st.text(max_size=30) | st.none(), max_size=60), st.integers(1, 9), st.integers(1, 80))
def test_windows_keep_every_item_in_order_and_within_bounds(values, max_items, max_characters):
    slots = list(as_items(values))
    grouped = list(windows(slots, max_items=max_items, max_characters=max_characters, first=1))
    assert [slot for window in grouped for slot in window] == slots
    for window in grouped:
        assert 1 <= len(window) <= max_items
        assert sum(len(slot.text) for slot in window[:-1] if isinstance(slot, Item)) < max_characters
