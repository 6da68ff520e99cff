"""Patterns in which an adjective describes a whole person: "a slender girl", "he was blue-eyed"."""

from collections.abc import Iterator

from connote_extractor.local.coreference.discourse import Referent
from connote_extractor.local.lexicon import WORDS, Trigger
from connote_extractor.local.patterns.pattern import Candidate, Parse, PatternTable
from connote_extractor.local.patterns.phrases import category_of, fill, noun_phrase
from connote_extractor.local.syntax.chunks import JOINERS, Chunk
from connote_extractor.local.syntax.tokens import Token

PATTERNS = PatternTable()


@PATTERNS.add(
    Trigger.TRAIT,
    {
        "A tall, bearded man": ["a tall build", "a beard"],
        "A blue-eyed redhead": ["blue eyes", "red hair"],
        "A slight figure waits.": ["a slight figure"],
        "A tall man's shadow": ["a tall build"],
        "A large butcher's block": [],
        "A large crowd": [],
        "Three large models stand on a desk.": [],
    },
)
def trait_before_a_person(parse: Parse, index: int) -> Iterator[Candidate]:
    chunk = parse.chunks[index]
    for possessor in chunk.possessors:
        may_name_a_kind = (
            possessor.article in WORDS.indefinite and possessor.text not in WORDS.name_no_kind and not chunk.body
        )
        yield from (
            each for each in _own_traits(parse, possessor) if not (may_name_a_kind and each.category == "build")
        )
    yield from _own_traits(parse, chunk)


@PATTERNS.add(Trigger.TRAIT, {"Her fair-skinned hands": ["fair skin"], "Her long-fingered hands": []})
def skin_tone_of_a_part(parse: Parse, index: int) -> Iterator[Candidate]:
    for phrase in (*parse.chunks[index].possessors, parse.chunks[index]):
        for token in phrase.modifiers if phrase.role == "body" else ():
            if token.word.compound and (owner := parse.references.of(phrase)):
                yield from (each for each in _trait(token, owner) if each.category == "skin-tone")


@PATTERNS.add(
    Trigger.TRAIT,
    {
        "She is tall and not freckled.": ["a tall build", "not freckles"],
        "Tall and lean, he waits.": ["a tall build", "a lean build"],
        "He was short of money.": [],
        "She was pale.": [],
    },
)
def trait_after_a_person(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    names_something_else = chunk.determiner and chunk.head.word.role != "person"
    if chunk.role != "adjective" or names_something_else or parse.is_a_predicate(index):
        return
    tokens, after = chunk.modifiers, chunks.at(index + 1)
    last = tokens[-1].word.trait
    has_a_complement = after.text in WORDS.complements or (after.text == "in" and chunks.at(index + 2).body)
    if (has_a_complement or after.role == "auxiliary") and last and last.category == "build":
        tokens = tokens[:-1]
    if all(token.word.plain in WORDS.vague_traits for token in tokens if token.word.trait or token.word.compound):
        return
    if not (owner := parse.references.described_by(index)):
        return
    negated = chunks.at(index - 1).role == "not" or chunks.at(index - 1).text == "nor"
    for token in tokens:
        if token.word.role in JOINERS:
            negated = negated and token.word.text in WORDS.alternatives
        yield from (each._replace(negated=negated) for each in _trait(token, owner))


def _own_traits(parse: Parse, chunk: Chunk) -> Iterator[Candidate]:
    if chunk.role not in ("person", "name"):
        return
    noun = chunk.head.word
    for token in chunk.words if chunk.role == "person" else chunk.modifiers:
        word, trait = token.word, token.word.trait
        is_a_build = trait.category == "build" if trait else noun.body is not None and word.plain in WORDS.of_a_figure
        if not (trait or word.compound or is_a_build) or not (owner := parse.references.of(chunk)):
            continue
        if trait and token.capitalised and chunk.role == "name":
            continue  # "Ginger Ale".
        if noun.body and is_a_build:  # "A tall figure" names its own noun.
            phrase = noun_phrase([word.plain], noun)
            yield Candidate(phrase, token.start, chunk.head.end, owner, False, noun.body.category, is_narrow=True)
            continue
        may_be_a_thing = word.plain in WORDS.sizes and noun.text.removesuffix("s") in WORDS.also_things
        if not (is_a_build and (noun.uncountable or may_be_a_thing)):
            yield from _trait(token, owner)


def _trait(token: Token, owner: Referent) -> Iterator[Candidate]:
    word = token.word
    if word.trait:
        yield Candidate(
            fill(word.trait.template, word.plain), token.start, token.end, owner, False, word.trait.category
        )
    elif word.compound:
        modifier, noun = word.compound
        phrase, category = noun_phrase([modifier.text], noun), category_of(noun, [modifier])
        yield Candidate(phrase, token.start, token.end, owner, False, category, is_narrow=True)
