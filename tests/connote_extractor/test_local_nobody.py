"""Alt text with body words and no person in it, and texts of the same shape that do describe someone."""

import pytest

from connote_extractor.local import LocalExtractor

find = LocalExtractor().find


@pytest.mark.parametrize(
    "text",
    [
        # Places
        "The rugged face of El Capitan at sunrise",
        "El Capitan's rugged face glows at dusk",
        "The jagged face of K2 above base camp",
        "A hiker looks up at the craggy face of Mount Whitney",
        "Skiers descend the broad face of Mt. Baker",
        "Fishing boats at the narrow mouth of Boston Harbor",
        "The calm eye of Hurricane Ian",
        # Figures of speech about scenery
        "The stern face of the courthouse",
        "Long fingers of fog reach into the valley",
        "A beard of moss hangs from an oak branch",
        "A willow whose branches hang like long hair",
        "Spanish moss hanging like a grey beard",
        "Seaweed flowing like long hair",
        # What nobody is wearing
        "Wigs on a shelf",
        "Colourful wigs displayed in a shop window",
        "A curly red wig on a mannequin head",
        "Someone adjusts a wig on a shelf",
        "Synthetic hair extensions in five shades",
        "Dentures in a glass of water",
        "A prosthetic leg leaning against a bench",
        "A cut ponytail on a table",
        # Products and topics
        "Ponytail holders in assorted colours",
        "Ponytail palm in a terracotta pot",
        "Fake mustache party props on sticks",
        "A Mohawk canoe in a museum",
        "A settings page with a beard toggle",
        "A mug with a mustache printed on it",
        "A pork belly with crisp skin",
        "A line graph of baldness by age",
        "Map showing the distribution of red hair in Europe",
        "A magazine headline about perfect eyebrows",
        # Animals and toys
        "A Maine Coon with a thick beard",
        "A Shih Tzu with a top knot",
        "A black widow with long legs",
        "A nutcracker with a white beard",
        # Writing
        'A sign that reads "Long hair must be tied back"',
        'A notice saying "Remove rings. Tie back long hair."',
        "A T-shirt with the slogan “Long hair, don't care”",
        "A neon sign saying 'It's all red lips'",
        'A tote bag printed with "Freckles are cute"',
        'A book titled "The Girl with the Dragon Tattoo"',
        "Someone reading a sign that says no beards",
        "A sign reads: No beards allowed",
        "A BANNER THAT READS LONG HAIR FOREVER",
    ],
)
def test_nobody_has_an_attribute(text: str) -> None:
    assert find(text) == []


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("A climber with long hair on the rugged face of El Capitan", ["long hair"]),
        ("The round face of Maya", ["round face"]),
        ("The rugged face of Dr. Hill", ["rugged face"]),
        ("The rugged face of an old fisherman", ["rugged face"]),
        ("Michael Bay has a beard", ["a beard"]),
        ("The long hair of a sommelier", ["long hair"]),
        ("A tattoo of a rose", ["A tattoo"]),
        ("A wig", ["A wig"]),
        ("A person in a blonde wig sings", ["a blonde wig"]),
        ("A hearing aid behind an ear", ["A hearing aid"]),
        ("A ponytail swings in the wind", ["A ponytail"]),
        ("A thick beard on a white background", ["A thick beard"]),
        ("Curly hair on a sunny day", ["Curly hair"]),
        ("A close-up of a thick beard", ["a thick beard"]),
        ("A side view of a strong jaw and a short beard", ["a strong jaw", "a short beard"]),
        ("A photo showing long hair and a beard", ["long hair", "a beard"]),
        ("Portrait with a beard", ["a beard"]),
        ('A sign reads "No beards". A person with long hair holds it.', ["long hair"]),
        ("A person holding a sign that says stop has a thick beard", ["a thick beard"]),
        ("A person in a blue shirt reading a book has long hair", ["long hair"]),
        ('She says, "His hair is long."', ["hair is long"]),
    ],
)
def test_a_person_in_such_a_text_keeps_theirs(text: str, spans: list[str]) -> None:
    assert [text[mention.start : mention.end] for mention in find(text)] == spans
