"""Who has each attribute, and what gender the text states for them."""

import pytest

from connote_extractor.local import LocalExtractor

find = LocalExtractor().find

People = list[tuple[str, list[str]]]


def people(text: str) -> People:
    """Each owner's subject and phrases."""
    found: dict[tuple[int, str], list[str]] = {}
    for mention in find(text):
        phrase = f"not {mention.phrase}" if mention.negated else mention.phrase
        found.setdefault((mention.person, mention.subject), []).append(phrase)
    return [(subject, phrases) for (_, subject), phrases in found.items()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Her hair was black and wavy, and her eyes were a pale green.",
            [("woman", ["black hair", "wavy hair", "pale green eyes"])],
        ),
        (
            "He had a long, bony face, heavy brows and a weak chin.",
            [("man", ["a long bony face", "heavy brows", "a weak chin"])],
        ),
        ("A bearded, broad-shouldered person waves.", [("unknown", ["a beard", "broad shoulders"])]),
        ("A slender girl reads.", [("woman", ["a slender build"])]),
        ("Alex, who is non-binary, has a shaved head.", [("nonbinary", ["a shaved head"])]),
        ("He had no beard, and his was not a kind face.", [("man", ["not a beard", "not a kind face"])]),
        ("A PERSON WITH LONG HAIR", [("unknown", ["long hair"])]),
        ("Mx. Reyes has a mullet.", [("nonbinary", ["a mullet"])]),
        ("A female pilot with a buzz cut.", [("woman", ["a buzz cut"])]),
        ("A ferryman with a red nose.", [("man", ["a red nose"])]),
        ("Kim, my brother, has a round face.", [("man", ["a round face"])]),
        ("Kim is a woman, and has a round face.", [("woman", ["a round face"])]),
        ("A caricature of an old man with stark white hair.", [("man", ["stark white hair"])]),
        ("A vendor in the city of Antalya, Turkey, opens his arms. The vendor has a beard.", [("man", ["a beard"])]),
        ("A figure is dressed as a knight with a pike in his hand. The figure is bearded.", [("man", ["a beard"])]),
        ("Two men sit. One waves. His counterpart has a beard.", [("man", ["a beard"])]),
        ("A man waves. His counterpart has a beard.", [("unknown", ["a beard"])]),
        ("A person is dressed as a princess, and has a beard.", [("unknown", ["a beard"])]),
        ("A tall man's shadow falls on a large butcher's block.", [("man", ["a tall build"])]),
        ("woman, beach, long hair, blue eyes", [("woman", ["long hair", "blue eyes"])]),
        ("Sam (he/him), a designer with a beard.", [("man", ["a beard"])]),
        ("Sam Lee (she/her) smiles, with long hair.", [("woman", ["long hair"])]),
        (
            "Kim (she/her) has long hair, and Lou (he/him) has a beard.",
            [("woman", ["long hair"]), ("man", ["a beard"])],
        ),
        ("A woman smiles. Long blonde hair falls over one shoulder.", [("woman", ["long blonde hair"])]),
        ("A man stands in a field. A thick beard covers the lower face.", [("man", ["a thick beard"])]),
        ("A lady in a hat. The hair is long, and the lips are full.", [("woman", ["long hair", "full lips"])]),
        ("Long hair blowing in the wind, a woman looks out to sea.", [("woman", ["long hair"])]),
        ("With a thick beard and grey eyes, he looks older.", [("man", ["a thick beard", "grey eyes"])]),
    ],
)
def test_a_pronoun_noun_or_title_states_the_subject(text: str, expected: People) -> None:
    assert people(text) == expected


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Mary has a square jaw.", "a square jaw"),
        ("Rose has a square jaw.", "a square jaw"),
        ("Dr. King has a beard.", "a beard"),
        ("Newman has a beard.", "a beard"),
        ("They have a round face.", "a round face"),
        ("A nurse with a ponytail.", "a ponytail"),
        ("A tomboy with short hair.", "short hair"),
        ("A drag queen with a beard.", "a beard"),
        ("A cartwright with a beard.", "a beard"),
        ("Her friend has a beard.", "a beard"),
        ("Kim is not a woman, and has a round face.", "a round face"),
        ("I have my father's big nose.", "a big nose"),
        ("A man and a woman have long hair.", "long hair"),
        ("He saw a pale face at the window.", "a pale face"),
        ("Tom has a square jaw. She loves him.", "a square jaw"),
        ("Tom has a square jaw. Tom met Mary. She smiled.", "a square jaw"),
        ("A nurse with red hair helps her.", "red hair"),
        ("A woman and a child sit. Long hair blows in the wind.", "long hair"),
        ("A thick beard tickles a baby girl.", "a thick beard"),
        ("A girl sleeps. Calloused hands hold the blanket.", "calloused hands"),
    ],
)
def test_nothing_else_states_it(text: str, phrase: str) -> None:
    assert people(text) == [("unknown", [phrase])]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("A man in a red shirt with long hair.", "man"),
        ("A man waves to a woman in a red dress with long hair.", "woman"),
        ("A woman with a dog and long hair.", "woman"),
        ("A woman with a son has long hair.", "woman"),
        ("The girl's father has long hair.", "man"),
        ("His wife has long hair.", "woman"),
        ("He stroked her long hair.", "woman"),
        ("She admired the long hair of the boy.", "man"),
        ("A boy waves to a girl whose hair is long.", "woman"),
        ("A boy and his mother, who has long hair.", "woman"),
        ("The man who opened the door has long hair.", "man"),
        ("Portrait of a woman in Paris with long hair", "woman"),
        ("Unlike her brother, she has long hair.", "woman"),
    ],
)
def test_an_attribute_goes_to_its_own_owner(text: str, subject: str) -> None:
    assert people(text) == [(subject, ["long hair"])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A man with a ponytail hugs a woman with short hair.",
            [("man", ["a ponytail"]), ("woman", ["short hair"])],
        ),
        (
            "A person with long hair greets a person with long hair",
            [("unknown", ["long hair"]), ("unknown", ["long hair"])],
        ),
        (
            "The man on the left has a beard. The man on the right has long hair.",
            [("man", ["a beard"]), ("man", ["long hair"])],
        ),
        (
            "A man with a beard sits by another man. His hair is long.",
            [("man", ["a beard"]), ("man", ["long hair"])],
        ),
        (
            "Two women, one with red hair and the other with dark hair.",
            [("woman", ["red hair"]), ("woman", ["dark hair"])],
        ),
        (
            "Mrs. Fox has grey hair, and Mr. Fox has a beard.",
            [("woman", ["grey hair"]), ("man", ["a beard"])],
        ),
        (
            "A man next to a woman who has red hair has a beard.",
            [("woman", ["red hair"]), ("man", ["a beard"])],
        ),
        (
            "I have long hair and you have short hair.",
            [("unknown", ["long hair"]), ("unknown", ["short hair"])],
        ),
    ],
)
def test_two_people_are_kept_apart(text: str, expected: People) -> None:
    assert people(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A person with long hair sits. She smiles.", [("woman", ["long hair"])]),
        ("Kim is non-binary. They have a mullet.", [("nonbinary", ["a mullet"])]),
        (
            "A tall man stands. The sky is grey. Rain falls. The road shines. The man has a beard. His eyes are blue.",
            [("man", ["a tall build", "a beard", "blue eyes"])],
        ),
        (
            "A tall man meets a thin woman. Her hair is red. His hair is grey.",
            [("man", ["a tall build", "grey hair"]), ("woman", ["a thin build", "red hair"])],
        ),
        ("A woman walks her dog. Her hair is red. Its hair is long.", [("woman", ["red hair"])]),
        ("Her dark hair is tied back in a ponytail.", [("woman", ["dark hair", "a ponytail"])]),
        ("His eyes are grey. A scar runs down his cheek.", [("man", ["grey eyes", "a scar"])]),
    ],
)
def test_an_owner_is_followed_through_the_text(text: str, expected: People) -> None:
    assert people(text) == expected


def test_an_owner_is_forgotten_after_a_long_gap() -> None:
    text = "He has a beard. " + "Another man comes in. " * 20 + "His hair is long."
    assert people(text) == [("man", ["a beard"]), ("man", ["long hair"])]
