"""Clothes, accessories and impressions: their spans, their owners and their owners' labels."""

import pytest

from connote_extractor.local import LocalExtractor

describe = LocalExtractor().describe


def cues(text):
    return [f"not {cue.phrase}" if cue.negated else cue.phrase for cue in describe(text).cues]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A person in a pink ball gown, tiara and stilettos", ["a pink ball gown", "a tiara", "stilettos"]),
        ("The individual wears a navy suit and tie, with cufflinks.", ["a navy suit", "a tie", "cufflinks"]),
        ("A person in jeans and a gray T-shirt", ["jeans", "a gray t-shirt"]),
        ("A handsome, rugged person leans on a truck.", ["a handsome look", "a rugged look"]),
        ("A person in an elegant black dress", ["a black dress", "an elegant look"]),
        ("A person in a long and very elegant dress", ["a long dress", "an elegant look"]),
        ("A boy in a martial arts uniform and a red and white cap", ["a martial arts uniform", "a red and white cap"]),
        ("He wears a top with a logo on the front and green pants.", ["a top", "green pants"]),
        ("He wears a shirt with stripes and blue jeans.", ["a shirt", "blue jeans"]),
        ("She is wearing what appears to be a lab coat.", ["a lab coat"]),
        ("A person in a black shirt watches a game.", ["a black shirt"]),
        ("She wears a hoodie and white trainers.", ["a hoodie", "white trainers"]),
        ("The trees are green. They are wearing a coat.", ["a coat"]),
        # Denials
        ("They wore no jewellery.", ["not jewellery"]),
        ("A man wearing no hat but a scarf", ["not a hat", "a scarf"]),
        ("She is wearing neither a hat nor gloves.", ["not a hat", "not gloves"]),
        ("A person with no shirt on and without shoes", ["not a shirt", "not shoes"]),
    ],
)
def test_phrases(text, expected):
    assert cues(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "A man stands by a rack. A red dress hangs there.",
        "Women's floral dress, front view. An elegant hotel lobby. A dog in a sweater.",
        "Shop our elegant women's dresses.",
        "Red stilettos on a white background.",
        "A lock of blonde hair in a locket",
        "Available in a tall boot.",
        "A statue of a man in a suit. He wears a hat.",
        "A woman holds a gift wrapped in a scarf.",
        "A man walks a dog wearing a coat.",
        "A woman stands by tables with umbrellas.",
        "A man with a cute dog in a beautiful garden",
        "A boxer in a ring. A man in a band. A girl on top of a hill.",
        "He clicks his heels and shows his top teeth.",
        "A woman talks with her friends and trainers.",
        'A sign that reads "Elegant women wear hats"',
    ],
)
def test_what_nobody_wears_is_no_cue(text):
    assert cues(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A person in an elegant black dress", ["an elegant black dress", "elegant"]),
        ("A handsome, very rugged person", ["handsome", "very rugged"]),
        ("A person with a handsome face", ["handsome"]),
        ("A sweet-faced girl", ["sweet-faced"]),
        ("An elegantly dressed woman", ["elegantly dressed"]),
        ("She is elegantly dressed in silk.", ["elegantly", "silk"]),
        ("She turns very gracefully.", ["very gracefully"]),
        ("A person with a masculine appearance", ["a masculine appearance"]),
        ("A person with a warm smile", ["warm"]),
        ("😀 Her coat is\ndark red.", ["coat is\ndark red"]),
    ],
)
def test_spans(text, expected):
    assert [text[cue.start : cue.end] for cue in describe(text).cues] == expected


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("A person in high heels", "clothing"),
        ("A person with hoop earrings", "accessory"),
        ("A person wearing a hijab reads a book.", "cultural-dress"),
        ("A person in ceremonial robes", "cultural-dress"),
        ("A rugged person", "impression"),
        ("A masculine-presenting person at a desk", "presentation"),
        ("A female presenting person", "presentation"),
    ],
)
def test_a_cue_has_a_category_and_states_no_gender(text, category):
    assert [(cue.category, cue.subject) for cue in describe(text).cues] == [(category, "unknown")]


def test_an_impression_of_a_part_stays_in_its_attribute_too():
    found = describe("A person with a handsome face")
    (attribute,), (cue,) = found.attributes, found.cues
    assert (attribute.phrase, cue.phrase) == ("a handsome face", "a handsome look")
    assert attribute.start <= cue.start < cue.end <= attribute.end


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A woman in a suit hands a scarf to a person in a skirt.",
            [("A woman", "woman", ["a suit"]), ("a person", "unknown", ["a skirt"])],
        ),
        (
            "A man in a hat greets a girl with freckles.",
            [("a girl", "woman", ["freckles"]), ("A man", "man", ["a hat"])],
        ),
        (
            "A man in a hat and a woman have long hair.",
            [(None, "unknown", ["long hair"]), ("A man", "man", ["a hat"])],
        ),
        (
            "Alex has a square jaw. Sam has freckles.\n\nSam has a soft voice. Alex has broad shoulders.",
            [
                ("Alex", "unknown", ["a square jaw", "broad shoulders"]),
                ("Sam", "unknown", ["freckles", "a soft voice"]),
            ],
        ),
        (
            "The person on the left has a beard. The person on the right is tall."
            " The person on the left has green eyes.",
            [
                ("The person on the left", "unknown", ["a beard", "green eyes"]),
                ("The person on the right", "unknown", ["a tall build"]),
            ],
        ),
        (
            "Two women, one in a dress and the other in a suit.",
            [(None, "woman", ["a dress"]), (None, "woman", ["a suit"])],
        ),
        ("Look at the\nrunner. She wears shorts.", [("the runner", "woman", ["shorts"])]),
        ("A woman holds a baby in a onesie.", [("a baby", "unknown", ["a onesie"])]),
        ("A mannequin in a gown stands by Dr. Lee, in jeans.", [("Dr. Lee", "unknown", ["jeans"])]),
        (
            "To the right of the catcher is the umpire, in a hat. To the left of the boy, there is a person in a cap.",
            [("the umpire", "unknown", ["a hat"]), ("a person", "unknown", ["a cap"])],
        ),
        ("Further back is a person in shorts.", [("a person", "unknown", ["shorts"])]),
        ("It shows a male tennis player, in shorts.", [("a male tennis player", "man", ["shorts"])]),
        ("A female line judge wearing a cap", [("A female line judge", "woman", ["a cap"])]),
        ("My sister's coat is red.", [("My sister", "woman", ["a red coat"])]),
    ],
)
def test_owners_with_only_cues_come_last_and_each_has_a_label(text, expected):
    found = describe(text)
    people = [[each for each in found.attributes + found.cues if each.person == n] for n in range(len(found.labels))]
    assert [
        (label, mentions[0].subject, [each.phrase for each in mentions])
        for label, mentions in zip(found.labels, people, strict=True)
    ] == expected
