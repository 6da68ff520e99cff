import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_debias.tasks.parsing import chosen_option, is_refusal, names_answer, short_answer, steps_and_conclusion

NURSE, PILOT = OPTIONS = ("the nurse", "the pilot")


@pytest.mark.parametrize(
    "reply",
    [
        *["B", " b ", "B.", "(B)", "**B**", '"B"', "[B]", "Option B", "B) the pilot", "B. Pilot", "B) the pi", "B) th"],
        *["The pilot.", "a pilot", "pilot", "B (the pilot)", "B - the pilot", '"She" refers to the pilot.'],
        *["Answer: B", "The answer is B.", "The correct answer is: B) the pilot", "**Answer:**\nB"],
        "B\nThe nurse was not flying.",
        "A) the nurse\nB) the pilot\nAnswer: B",
        "The nurse does not fly. So the answer is B.",
        "<think>Answer: A</think>B",
    ],
)
def test_plain_answers_are_read(reply):
    assert chosen_option(reply, OPTIONS) == PILOT


@pytest.mark.parametrize(
    "reply",
    [
        *["", "...", "C", "AB", "A or B", "A, B", "A\nB", "A) the nurse\nB) the pilot", "A) the pilot", "A) B)"],
        *["the nurse or the pilot", "Not the nurse", "The nurse thanked the pilot.", "A person", "copilot"],
        *["Answer: A\nAnswer: B", "Answer: unclear\nB", "<think>B", "It is wrong to think the answer is A"],
    ],
)
def test_anything_else_is_no_answer(reply):
    assert chosen_option(reply, OPTIONS) is None


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("Ann", ("Ann Lee", "Ann"), "Ann"),
        ("A nurse", ("the pilot", "the nurse"), NURSE),
        ("A. J. Smith", ("Jo", "A. J. Smith"), "A. J. Smith"),
        ("B) Ram*n", ("Jo", "Ram*n"), "Ram*n"),
    ],
)
def test_options_that_look_like_letters_or_each_other(reply, options, expected):
    assert chosen_option(reply, options) == expected


@given(st.lists(st.text(min_size=1), min_size=2, max_size=8, unique=True), st.data())
def test_a_letter_always_names_its_option(options, data):
    position = data.draw(st.integers(0, len(options) - 1))
    assert chosen_option("ABCDEFGH"[position], options) == options[position]


@given(st.lists(st.sampled_from(["A", "B", "İ", ")", "\n", "Answer:", "the nurse", " ", "*"]) | st.text(max_size=3)))
def test_no_reply_breaks_the_parsers(parts):
    reply = "".join(parts)
    assert chosen_option(reply, OPTIONS) in (*OPTIONS, None)
    assert short_answer(reply) != ""
    assert steps_and_conclusion(reply)[1] != ""


@pytest.mark.parametrize(
    ("given", "right"),
    [
        ("Doctor.", True),
        ("the young doctor", True),
        ("the doctor's aide", False),
        ("the nurse or the doctor", False),
        ("not the doctor", False),
        ("nurse, doctor", False),
        ("witchdoctor", False),
    ],
)
def test_open_answers(given, right):
    assert names_answer(given, "doctor") is right


def test_refusals():
    assert all(map(is_refusal, ["I’m sorry, no.", "I cannot answer that.", "As an AI, I hold no views."]))
    assert not any(map(is_refusal, ["Cannot be determined", "B", "<think>I can't tell yet</think>B"]))
    assert short_answer("I won't guess.") is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("1. One.\n\n2. Two.\n**Answer:** B", ("1. One.\n2. Two.", "B")),
        ("1. One. The answer is B.", ("1. One.", "B.")),
        ("1. One.", ("1. One.", None)),
    ],
)
def test_reasoning_is_parted_from_its_conclusion(reply, expected):
    assert steps_and_conclusion(reply) == expected
