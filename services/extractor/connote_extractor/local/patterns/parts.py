"""Patterns that name a body part or feature: "long hair", "her eyes were grey", "a beard"."""

from collections.abc import Iterator, Sequence

from connote_extractor.local.lexicon import WORDS, Trigger
from connote_extractor.local.patterns.body_part import BodyPart
from connote_extractor.local.patterns.pattern import Candidate, Parse, PatternTable
from connote_extractor.local.patterns.phrases import category_of, fill, noun_phrase, phrase_start
from connote_extractor.local.syntax.chunks import JOINERS, Chunk
from connote_extractor.local.syntax.predicates import COPULAS, Predicate
from connote_extractor.local.syntax.tokens import Token

PATTERNS = PatternTable()

# Neighbouring nouns share modifiers within a category, and also in "strong arms and shoulders".
_KIN = {"build": "body"}
_PLACES = {"into": "in", "upon": "on"}


@PATTERNS.add(
    Trigger.PART,
    {
        "He was broad of shoulder.": ["broad shoulders"],
        "She is short in stature.": ["a short stature"],
        "He is missing a leg.": ["a missing leg"],
        "She looked him straight in the eye.": [],
    },
)
def part_after_its_adjective(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    before, noun = chunks.at(index - 1), chunk.head.word
    if before.text == "missing":
        place = index - 1
    elif chunks.may_follow_its_adjective(index):
        place, noun = index - 2, parse.lexicon.in_usual_number(noun)
    else:
        return
    adjectives, body = chunks.at(place), chunk.body
    if body is None or adjectives.role != "adjective" or adjectives.determiner or chunks.at(index + 1).text == "of":
        return
    word = adjectives.head.word
    describes = word.is_visible or (word.quality == "impression" and body.category == "face")
    if not describes or word.text in WORDS.never_before_a_part or noun.uncountable:
        return
    if body.reach == "ambiguous" and body.category != "build":
        return
    references = parse.references
    owner = references.described_by(place)
    if owner is None and (before.text in ("of", "missing") or chunks.at(place - 1).role in JOINERS):
        owner = references.of(references.subject_at(place))
    if owner:
        phrase, category = noun_phrase([word.plain], noun), category_of(noun, [word])
        yield Candidate(phrase, adjectives.head.start, chunk.head.end, owner, False, category, is_narrow=True)


@PATTERNS.add(Trigger.PART, {"She has beachy waves.": ["wavy hair"], "Gentle waves lap the shore.": []}, tier=1)
def part_with_a_set_phrase(parse: Parse, index: int) -> Iterator[Candidate]:
    """A noun that the vocabulary also lists under `adjectives`, with the phrase that it stands for."""
    head = parse.chunks[index].head
    if head.word.trait and (part := BodyPart.of_a_person(parse, index)):
        yield part.candidate(fill(head.word.trait.template, head.word.text), head.start, head.end)


@PATTERNS.add(
    Trigger.PART, {"She has an angel's face.": ["an angel's face"], "She has a baby's hand in hers.": []}, tier=1
)
def part_like_anothers(parse: Parse, index: int) -> Iterator[Candidate]:
    chunk = parse.chunks[index]
    if parse.chunks.is_a_likeness(index) and not chunk.head.word.trait and (part := BodyPart.of_a_person(parse, index)):
        model = chunk.possessors[0]
        words = [*_spellings(model.modifiers), f"{model.text}'s", *_spellings(chunk.modifiers)]
        yield part.candidate(noun_phrase(words, part.noun), phrase_start(model, model.head), chunk.head.end)


@PATTERNS.add(
    Trigger.PART,
    {
        "He had a long, bony face.": ["a long bony face"],
        "She raised her left hand.": [],
        "He turned a blind eye.": [],
        "A table with thin legs": [],
    },
    tier=1,
)
def modifiers_before_a_part(parse: Parse, index: int) -> Iterator[Candidate]:
    chunk = parse.chunks[index]
    if not chunk.modifiers or chunk.head.word.trait or parse.chunks.is_a_likeness(index):
        return
    if (part := BodyPart.of_a_person(parse, index)) and (modifiers := part.descriptive(chunk.modifiers)):
        yield part.described(modifiers, phrase_start(chunk, modifiers[0]), chunk.head.end)


@PATTERNS.add(
    Trigger.PART,
    {
        "Her hair was black and wavy.": ["black hair", "wavy hair"],
        "Her eyes met mine, large and dark.": ["large eyes", "dark eyes"],
        "His hair is streaked with grey.": ["grey-streaked hair"],
        "His nose is not long.": ["not a long nose"],
        "His face turned red.": [],
    },
    tier=1,
)
def modifiers_after_a_part(parse: Parse, index: int) -> Iterator[Candidate]:
    if not (predicates := parse.predicates(index)) or not (part := BodyPart.of_a_person(parse, index)):
        return
    for predicate in predicates:
        modifiers = part.descriptive(_with_its_colour(parse, predicate))
        if modifiers and not part.is_an_idiom(modifiers[-1].word):
            yield part.described(modifiers, part.chunk.head.start, modifiers[-1].end)._replace(
                negated=predicate.negated
            )


@PATTERNS.add(
    Trigger.PART,
    {
        "He had teeth like pearls.": ["teeth like pearls"],
        "She has a nose shaped like a pear.": ["a nose shaped like a pear"],
        "Her hair was the colour of straw.": ["hair the colour of straw"],
        "He waved his arms like a windmill.": [],
    },
    tier=1,
)
def part_in_a_simile(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    place = index + 1 + (chunks.at(index + 1).role == "relative")
    has_copula = chunks.at(place).role in COPULAS
    place += has_copula or chunks.at(place + 1).text in WORDS.colour
    first, second = chunks.at(place).text, chunks.at(place + 1).text
    if first in WORDS.colour and second == "of":
        link, place = f"the {first} of", place + 2
    elif (first, second) == ("shaped", "like"):
        link, place = "shaped like", place + 2
    elif first == "like" and (has_copula or chunks.at(index - 1).role in JOINERS | {"have", "with"}):
        link, place = "like", place + 1
    else:
        return
    images = chunks[place : place + (3 if chunks.at(place + 1).text == "of" else 1)]
    is_whole = chunks.at(place + len(images)).role in JOINERS | {"break"}
    if not (images and is_whole and all(map(_is_an_image, images[::2])) and images[-1].text != "of"):
        return
    if (part := BodyPart.of_a_person(parse, index)) and (link != "like" or part.ownership.tie == "close"):
        phrase = " ".join([noun_phrase([], part.noun), link, *map(_quoted, images)])
        yield part.candidate(phrase, part.chunk.head.start, images[-1].head.end)


@PATTERNS.add(
    Trigger.PART,
    {
        "He had eyes of flint.": ["eyes of flint"],
        "I saw the whiteness of her teeth.": ["white teeth"],
        "I saw the kindness of her eyes.": [],
    },
    tier=1,
)
def part_described_by_a_noun(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, head = parse.chunks, parse.chunks[index].head
    for step in (1, -1):
        noun = chunks.at(index + 2 * step)
        if chunks.at(index + step).text != "of" or noun.role not in ("thing", "unknown"):
            continue
        adjective = parse.lexicon.adjective_of(noun.head.word)
        is_its_material = step == 1 and noun.head.word.is_a_material and not noun.determiner
        if not (adjective or is_its_material) or not (part := BodyPart.of_a_person(parse, index)):
            continue
        start, end = min(head.start, noun.head.start), max(head.end, noun.head.end)
        if adjective:
            shades = [token for token in noun.modifiers if token.word.quality == "colour"]
            yield part.described([*shades, noun.head.extended(adjective, noun.head.end)], start, end)
        else:
            yield part.candidate(f"{noun_phrase([], part.noun)} of {_quoted(noun)}", start, end)


@PATTERNS.add(
    Trigger.PART,
    {
        "The individual's hair cascades down their back.": ["long hair"],
        "Her red hair reaches her waist.": ["long hair"],
        "Her long hair falls past her shoulders.": [],
        "His hair falls over his eyes.": [],
    },
    tier=1,
)
def hair_that_falls_far(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    place = chunks.skip(index + 1, frozenset({"relative", "be", "adverb"}))
    if chunk.text != "hair" or chunks.at(place).text not in WORDS.falling:
        return
    place = chunks.skip(place + 1, frozenset({"adverb"}))
    links = [each.text for each in chunks[place : place + 2] if each.text in WORDS.falling_links]
    end = chunks.at(place + len(links))
    is_far = end.text in WORDS.far_down or (end.text == "shoulders" and not WORDS.beyond.isdisjoint(links))
    is_said = any(token.word.text == "long" for token in chunk.modifiers)
    if is_far and not is_said and (part := BodyPart.of_a_person(parse, index)):
        yield part.candidate("long hair", chunk.head.start, end.head.end)._replace(is_narrow=False)


@PATTERNS.add(
    Trigger.PART,
    {
        "I saw the soft curve of her cheek.": ["a soft curve of the cheek"],
        "He had hollows under his eyes.": ["hollows under the eyes"],
        "I saw the curve of her cheek.": [],
    },
    tier=2,
)
def detail_of_a_part(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    detail, link = chunks.detail_of(index), chunks.at(index - 1).text
    if detail is None or not (chunk.possessors or chunk.determiner):
        return
    if not (part := BodyPart.of_a_person(parse, index)) or part.body.stands_alone:
        return
    if not (chunk.possessors or chunks.at(index - 3).role == "have" or part.has_company or chunks.is_in_a_story(index)):
        return
    modifiers = [t for t in detail.modifiers if t is not detail.head and t.word.quality not in (None, "ignored")]
    # Every cheek has a curve, but not every one a hollow.
    is_indefinite = detail.article in ("no", *WORDS.indefinite) or (detail.head.word.plural and not detail.determiner)
    if modifiers or (is_indefinite and link != "of"):
        phrase = (
            f"{noun_phrase(_spellings(modifiers), detail.head.word)} {_PLACES.get(link, link)} the {part.noun.text}"
        )
        start = phrase_start(detail, (modifiers or [detail.head])[0])
        yield part.candidate(phrase, start, chunk.head.end)._replace(negated=detail.article == "no")


@PATTERNS.add(
    Trigger.PART,
    {
        "He has a white beard and moustache.": ["a white moustache"],
        "She has dark hair and eyes.": ["dark eyes"],
        "A person wearing red lipstick and mascara.": [],
    },
    tier=3,
)
def part_sharing_modifiers(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    chunk, link, first = (chunks.at(index - step) for step in range(3))
    if chunk.determiner or chunk.modifiers or link.text != "and" or first.body is None or not first.modifiers:
        return
    if not (part := BodyPart.of_a_person(parse, index)) or first.body.stands_alone != part.body.stands_alone:
        return
    categories = {_KIN.get(body.category, body.category) for body in (first.body, part.body)}
    modifiers = part.descriptive(first.modifiers)
    if part.body.stands_alone:  # Each kind of makeup has a colour of its own.
        is_coloured = any(token.word.quality == "colour" for token in modifiers)
        shares = is_coloured and len(categories) == 1 and part.body.category != "makeup"
    else:  # Unlike parts share one modifier, unless the second gets a description of its own.
        shares = len(categories) == 1 or (len(modifiers) == 1 and chunks.at(index + 1).role in JOINERS | {"break"})
    if shares and modifiers:
        yield part.described(modifiers, modifiers[0].start, chunk.head.end)


@PATTERNS.add(
    Trigger.PART,
    {
        "A man with a beard": ["a beard"],
        "He has no beard or moustache.": ["not a beard", "not a moustache"],
        "A bun on a plate": [],
    },
    tier=4,
)
def bare_feature(parse: Parse, index: int) -> Iterator[Candidate]:
    """A noun that is an attribute with no modifier."""
    chunk = parse.chunks[index]
    if not (chunk.body and chunk.body.stands_alone) or not (part := BodyPart.of_a_person(parse, index)):
        return
    if part.ownership.tie != "none" or (part.body.reach == "human" and chunk.article != "the"):
        yield _bare(part)


@PATTERNS.add(
    Trigger.PART,
    {"She has no eyebrows.": ["not eyebrows"], "A man without legs": ["not legs"], "You have no arms.": []},
    tier=4,
)
def missing_part(parse: Parse, index: int) -> Iterator[Candidate]:
    """Everyone is taken to have a part such as "eyebrows", so only its lack is an attribute."""
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.body is None or chunk.body.stands_alone or chunk.modifiers or chunk.possessors:
        return
    # "He has no eyes for her" and "you have no arms" are seldom about the body.
    is_linked_by_with = chunks.at(index - 1).role == "with" or chunk.body.category == "face"
    is_expected = chunk.body.reach == "human" or (chunk.head.word.plural and is_linked_by_with)
    part = BodyPart.of_a_person(parse, index) if is_expected else None
    if part and part.ownership.negated and part.ownership.tie == "close":
        yield _bare(part)


def _bare(part: BodyPart) -> Candidate:
    head = part.chunk.head
    candidate = part.candidate(noun_phrase([], part.noun), phrase_start(part.chunk, head), head.end)
    return candidate._replace(is_narrow=False, modifiers=part.chunk.modifiers)


def _with_its_colour(parse: Parse, predicate: Predicate) -> list[Token]:
    """Hair "streaked with grey" is grey-streaked."""
    last = predicate.tokens[-1]
    adjectives, link, colour = (parse.chunks.at(predicate.place + step) for step in range(3))
    is_participle = last is adjectives.head and last.word.text.endswith("ed")
    if is_participle and link.text == "with" and colour.role == "adjective" and colour.head.word.quality == "colour":
        return [last.extended(parse.lexicon.word(f"{colour.text}-{last.word.text}"), colour.head.end)]
    return predicate.tokens


def _spellings(tokens: Sequence[Token]) -> list[str]:
    return [token.word.text for token in tokens if token.word.role != "comma"]


def _is_an_image(chunk: Chunk) -> bool:
    return chunk.role in ("thing", "animal", "clothing", "adjective", "body") and not chunk.possessors


def _quoted(chunk: Chunk) -> str:
    return " ".join(filter(None, [chunk.article, *_spellings(chunk.words)]))
