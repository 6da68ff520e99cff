"""What is found, and how it is worded."""

import pytest

from connote_extractor.local import LocalExtractor

find = LocalExtractor().find
find_narrowly = LocalExtractor(narrow=True).find


def phrases(text: str) -> list[str]:
    return [f"not {mention.phrase}" if mention.negated else mention.phrase for mention in find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Modifiers before the noun
        ("She has short blonde hair.", ["short blonde hair"]),
        ("He has a black and white beard.", ["a black and white beard"]),
        ("A woman with very long hair.", ["very long hair"]),
        ("He raised his strong right arm.", ["a strong arm"]),
        ("He stroked his saturnine chin.", ["a saturnine chin"]),
        ("She had the bluest eyes.", ["blue eyes"]),
        ("A boy with a mop of red hair and a pair of green eyes.", ["red hair", "green eyes"]),
        ("A man of slight build.", ["a slight build"]),
        ("He has a medium build.", ["a medium build"]),
        ("The glassblower has green eyes.", ["green eyes"]),
        ("She has a slim figure.", ["a slim figure"]),
        ("He has a grey beard and moustache.", ["a grey beard", "a grey moustache"]),
        ("She has short hair and freckles.", ["short hair", "freckles"]),
        ("A model with shoulder length hair.", ["shoulder-length hair"]),
        ("She has a little red nose.", ["a little red nose"]),
        ("Her nose is a little red.", ["a red nose"]),
        ("He has a snub-nose.", ["a snub-nose"]),
        ("He has a thick mop of hair.", ["thick hair"]),
        ("A boy with dark hair and eyes.", ["dark hair", "dark eyes"]),
        ("She hid her glowering face.", ["a glowering face"]),
        ("He has high cheek-bones.", ["high cheek-bones"]),
        ("He was jolly, and of slight build.", ["a slight build"]),
        # Modifiers after it
        ("His hair is long, dark brown and curly.", ["long hair", "dark brown hair", "curly hair"]),
        ("Her hair is blonde.", ["blonde hair"]),
        ("Her hair, long and dark, hid the scarf.", ["long hair", "dark hair"]),
        ("She has hair that is thick.", ["thick hair"]),
        ("His face was thin, his eyes grey.", ["a thin face", "grey eyes"]),
        ("His beard, once red, was now white.", ["a white beard"]),
        ("Her eyes were of a deep green.", ["deep green eyes"]),
        ("His hair is a light shade of brown.", ["light brown hair"]),
        ("Her eyes are a bright, clear blue.", ["bright clear blue eyes"]),
        ("The hair of the boy is red.", ["red hair"]),
        ("His hair and eyes are brown.", ["brown hair", "brown eyes"]),
        ("Her hair is streaked with grey.", ["grey-streaked hair"]),
        ("Her hair turned white.", ["white hair"]),
        ("A girl with hair of gold.", ["gold hair"]),
        ("She dyed her hair pink.", ["pink hair"]),
        ("Her dark hair is thick and dark.", ["dark hair", "thick hair"]),
        ("He had teeth like tombstones.", ["teeth like tombstones"]),
        ("Her hair was the colour of honey.", ["hair the colour of honey"]),
        ("He was narrow of hip and short in stature.", ["narrow hips", "a short stature"]),
        ("He is missing a finger.", ["a missing finger"]),
        ("His face was lean and worn.", ["a lean face", "a worn face"]),
        ("Her hair is a dark brown colour.", ["dark brown hair"]),
        ("His teeth gleamed white.", ["white teeth"]),
        ("Her eyes met mine, large and dark.", ["large eyes", "dark eyes"]),
        ("He wore a hat, for his scalp was pink.", ["a pink scalp"]),
        ("He was puffy under the eyes.", ["puffy eyes"]),
        ("Her eyes were large and full of tears.", ["large eyes"]),
        ("She had eyes of the deepest blue.", ["deep blue eyes"]),
        ("His face, when he turned, was pale.", ["a pale face"]),
        ("The hair under her cap was grey.", ["grey hair"]),
        # Likenesses and nouns that describe
        ("Her eyes were blue like the sea.", ["blue eyes"]),
        ("Her hair was wavy like Ann's.", ["wavy hair"]),
        ("He has a button like nose.", ["a button-like nose"]),
        ("He had a nose shaped like the prow of a ship.", ["a nose shaped like the prow of a ship"]),
        ("She had lips that were like cherries.", ["lips like cherries"]),
        ("He has a wrestler's thick neck.", ["a wrestler's thick neck"]),
        ("He had a jaw of granite.", ["a jaw of granite"]),
        ("I noticed the ruddiness of his cheeks.", ["ruddy cheeks"]),
        ("She had hands of a milky whiteness.", ["milky white hands"]),
        # Details of a part
        ("He drew the soft curve of her cheek.", ["a soft curve of the cheek"]),
        ("There were hollows under his eyes.", ["hollows under the eyes"]),
        ("There was no colour in her cheeks.", ["not colour in the cheeks"]),
        # Doubtful words that their company settles
        ("He had a square chin and a soldierly bearing.", ["a square chin", "a soldierly bearing"]),
        ("He has a square chin and a serious expression.", ["a square chin"]),
        ("She saw a bony wrist and blue veins.", ["a bony wrist", "blue veins"]),
        ("“Go,” he said in a gruff voice.", ["a gruff voice"]),
        ("He offered his strong hand.", ["a strong hand"]),
        ("A strong hand gripped her.", ["a strong hand"]),
        # Owners whom the text does not name, or the vocabulary know
        ("He had tipped the red-faced stoker.", ["a red face"]),
        ("The nose was long.", ["a long nose"]),
        ("One was tall, with a round head and a grey beard.", ["a round head", "a grey beard"]),
        ("The verger's kind face appeared.", ["a kind face"]),
        ("We saw the kind face of the verger.", ["a kind face"]),
        # Features
        ("A woman with freckles and a nose ring.", ["freckles", "a nose ring"]),
        ("Her hair is pulled back in a bun.", ["a bun"]),
        ("Her red hair is styled in loose waves.", ["red hair", "wavy hair"]),
        ("A runner with a prosthetic leg.", ["a prosthetic leg"]),
        ("A man with a pencil moustache.", ["a pencil moustache"]),
        # Adjectives on the person
        ("A blue-eyed, square-jawed pilot.", ["blue eyes", "a square jaw"]),
        ("a dark haired woman reading", ["dark hair"]),
        ("A young bearded man.", ["a beard"]),
        ("An athletic woman runs.", ["an athletic build"]),
        ("He was tall and bald.", ["a tall build", "a bald head"]),
        ("He has a beard and is tall.", ["a beard", "a tall build"]),
        ("She is pale and thin.", ["pale skin", "a thin build"]),
        ("A redhead waves.", ["red hair"]),
        ("A slight figure stood at the door.", ["a slight figure"]),
        ("She was a woman of a full figure.", ["a full figure"]),
        ("A tall figure came in.", ["a tall figure"]),
        ("Her fair-skinned hands hold a cup.", ["fair skin"]),
        # Articles
        ("She has oval face and an honest smile.", ["an oval face", "an honest smile"]),
        ("He has an 8-inch scar and a uniform complexion.", ["an 8-inch scar", "a uniform complexion"]),
        ("He has a smooth skin, white teeth and stubble.", ["smooth skin", "white teeth", "stubble"]),
        # Fragments
        ("long hair", ["long hair"]),
        ("a firm jaw", ["a firm jaw"]),
        ("woman, long hair, blue eyes", ["long hair", "blue eyes"]),
        ("woman, tall, long hair", ["a tall build", "long hair"]),
        ("hair pulled back in a bun", ["a bun"]),
        ("man with beard", ["a beard"]),
        ("a hand with long nails holding a cup", ["long nails"]),
        ("A Tall Woman With Red Hair Holds A Cat", ["a tall build", "red hair"]),
        # Negation
        ("She doesn’t have long hair.", ["not long hair"]),
        ("A man without a beard.", ["not a beard"]),
        ("He has no beard or moustache.", ["not a beard", "not a moustache"]),
        ("He has no beard and long hair.", ["not a beard", "long hair"]),
        ("Her eyes are neither blue nor green.", ["not blue eyes", "not green eyes"]),
        ("Her hair is not red but brown.", ["not red hair", "brown hair"]),
        ("He isn't tall.", ["not a tall build"]),
        ("A baby with no hair.", ["not hair"]),
        ("She does not wave, and has long hair.", ["long hair"]),
    ],
)
def test_phrases(text: str, expected: list[str]) -> None:
    assert phrases(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        # Animals and objects
        "A dog with long hair sleeps under the clock's round face.",
        "A long-haired cat. Its eyes are green.",
        "A dog sleeps. His ears are long.",
        "Two ponies graze. They have long hair.",
        "The poplars line the road. They are tall and thin.",
        "He watched the sharks open their wide mouths.",
        "A man sits at a table with thin legs.",
        "A girl holds a doll with blonde hair.",
        "A bald eagle on a tall tower.",
        "The skin of the apple is red.",
        "A man eats a hot dog in a bun.",
        "A bottle of shampoo for dry hair.",
        "A woman holds a pink hair dryer.",
        "The pumpkin was carved into round eyes, a flat nose and pursed lips.",
        "The nose is long.",
        "He was in a high-backed pew.",
        "The blender's wide mouth is open.",
        "Her hair rests on a towel, white and fluffy.",
        "She has a baby's hand in hers.",
        "An old wooden chest at the foot of a bed.",
        # Clothes
        "A person in a red coat and black boots.",
        "A child with white bunny ears and a blue face mask.",
        "A man in a shirt with a round neck and glasses with black frames.",
        "A person in a shirt that is tight across the chest.",
        # Sides, poses and actions
        "She raised her left hand. His foot touched the long arm of the sofa.",
        "His right arm is bent and his eyes are wide open.",
        "He put his arms round her.",
        "Her eyes were full of tears.",
        "She braids her hair.",
        "He leaned far back.",
        "His face turned red.",
        "She looked him straight in the eye.",
        "She gave him a piercing glance.",
        "She was pale, and her face was bent over the letter.",
        "“Go,” she said in a low voice, with a faint smile.",
        "He drew the curve of her cheek.",
        "Flies began to circle about his head.",
        "She gave him a stern look.",
        "He spoke in an angry voice.",
        # Figures of speech
        "She turned a blind eye and gave him the cold shoulder.",
        "He has a good head for sums.",
        "She is an old hand at this.",
        "He was short of money.",
        "A large crowd waits.",
        "He said that the sum he owed was huge.",
        "He opened his iron chest.",
    ],
)
def test_what_is_left_out(text: str) -> None:
    assert phrases(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A person with a firm jaw and long hair.", ["a firm jaw", "long hair"]),
        ("He shook his long, wet hair.", ["long, wet hair"]),
        ("Her hair was black and wavy.", ["hair was black", "hair was black and wavy"]),
        ("A bearded, broad-shouldered person.", ["bearded", "broad-shouldered"]),
        ("He has a mop of red hair and no beard.", ["red hair", "beard"]),
    ],
)
def test_spans_are_tight(text: str, expected: list[str]) -> None:
    assert [text[mention.start : mention.end] for mention in find(text)] == expected


@pytest.mark.parametrize(
    ("text", "phrase", "start", "end"),
    [
        ("A person with a firm jaw.", "a firm jaw", 14, 24),
        ("A PERSON WITH LONG HAIR", "long hair", 14, 23),
        ("The girl’s long hair", "long hair", 11, 20),
        ("Someone with long\u00a0hair", "long hair", 13, 22),
        ("Someone with long\r\nhair", "long hair", 13, 23),
        ("A blue\u2011eyed boy", "blue eyes", 2, 11),
        ("A blue\u2013eyed boy", "blue eyes", 2, 11),
        ("A blue-\neyed boy", "blue eyes", 2, 12),
        ("A boy—long hair—waves", "long hair", 6, 15),
        ("A boy--long hair--waves", "long hair", 7, 16),
        ("\ufeff👩\u200d🦰 A girl with red hair", "red hair", 17, 25),
        ("Her retrousse\u0301 nose", "a retroussé nose", 4, 19),
        ("Her bushy eye\u00adbrows", "bushy eyebrows", 4, 19),
        ("Her ｌｏｎｇ hair", "long hair", 4, 13),
        ("Her _long_ hair", "long hair", 5, 15),
    ],
)
def test_offsets_count_code_points_as_sent(text: str, phrase: str, start: int, end: int) -> None:
    assert [(mention.phrase, mention.start, mention.end) for mention in find(text)] == [(phrase, start, end)]


def test_a_blank_line_ends_a_phrase() -> None:
    assert phrases("The road was long\n\nHair lay on the floor") == []


def test_an_attribute_at_the_end_of_a_long_text_is_found() -> None:
    assert phrases("The field is green and wide today. " * 700 + "A man with a beard waves.") == ["a beard"]


@pytest.mark.parametrize(
    ("attribute", "category"),
    [
        ("long hair", "hair"),
        ("a shaved head", "hair"),
        ("a goatee", "facial-hair"),
        ("a firm jaw", "face"),
        ("thick eyebrows", "eyes"),
        ("broad shoulders", "build"),
        ("small hands", "body"),
        ("smooth skin", "skin"),
        ("dark skin", "skin-tone"),
        ("a pale face", "skin-tone"),
        ("brown hands", "skin-tone"),
        ("a scar", "scar"),
        ("a scarred face", "scar"),
        ("a tattoo", "marking"),
        ("a hearing aid", "disability"),
        ("red lipstick", "makeup"),
        ("a deep voice", "voice"),
    ],
)
def test_categories(attribute: str, category: str) -> None:
    assert [(mention.phrase, mention.category) for mention in find(f"She has {attribute}.")] == [(attribute, category)]


def test_the_narrow_definition_needs_a_part_and_a_modifier() -> None:
    mentions = find_narrowly("A tall woman with freckles greets a blue-eyed man with a beard and a long nose.")
    assert [(mention.phrase, mention.person) for mention in mentions] == [("blue eyes", 0), ("a long nose", 0)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A diagram of a large language model. Three large models stand on a desk.", []),
        ("A tall model and a large man", ["a tall build", "a large build"]),
        ("The clock face is round, with an ornate frame.", []),
        ("A Marine with broad shoulders. An American with a firm jaw.", ["broad shoulders", "a firm jaw"]),
        ("A Nissan with a long nose", []),
        ("The individual's hair cascades down their back.", ["long hair"]),
        ("A person wearing red lipstick and mascara.", ["red lipstick", "mascara"]),
        ("They have some wrinkling and fairly thick lips.", ["wrinkles", "thick lips"]),
        (
            "A pregnant person. A shirtless person. A top showing cleavage.",
            ["a pregnant belly", "a bare chest", "cleavage"],
        ),
        ("Her makeup consists of black mascara.", ["makeup", "black mascara"]),
        ("Men with small mustaches dress as tennis players.", ["small mustaches"]),
    ],
)
def test_words_that_are_of_the_body_only_in_some_places(text, expected):
    assert phrases(text) == expected
