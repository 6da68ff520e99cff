"""Patterns for what people wear and carry: "wearing a red coat", "in jeans", "her handbag"."""

from collections.abc import Iterator, Sequence

from connote_extractor.local.coreference.discourse import Referent
from connote_extractor.local.coreference.links import Ownership
from connote_extractor.local.coreference.wearers import attached_to, doer
from connote_extractor.local.lexicon import WORDS, Garment, Trigger
from connote_extractor.local.patterns.pattern import Candidate, Parse, PatternTable
from connote_extractor.local.patterns.phrases import fill, garment_modifiers, noun_phrase, phrase_start
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, Chunk
from connote_extractor.local.syntax.garment_context import (
    belongs_to_a_thing,
    is_a_detail,
    is_denied,
    is_put_away,
    previous_item,
    starts_a_clause,
)
from connote_extractor.local.syntax.tokens import Token

PATTERNS = PatternTable()

_ANY_GARMENT = ""
"""The key in `Parse.wearers` of whoever last wore anything."""


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "She buttons her long coat.": ["a long coat"],
        "The runner's cap is red.": ["a red cap"],
        "His attire suggests a wedding.": [],
        "Her coat hangs on a hook.": [],
        "Women's floral dress, front view.": [],
        "The dog's sweater is red.": [],
        "A carrot lies on another. Their green tops show.": [],
    },
)
def possessed_garment(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    if not chunk.possessors or chunk.names_its_kind or is_put_away(chunks, index):
        return
    if _garment(chunk).evidence == "rare" and chunk.text not in WORDS.jewellery:
        return
    if chunk.text in WORDS.also_parts and not chunk.modifiers:
        return  # "A dog at her heels."
    if chunk.possessors[-1].role != "pronoun" and chunks.verb_of_wearing(index) is not None:
        return  # She who wears her mother's pearls is not her mother.
    ownership = _owned_by(parse.references.of(chunk.possessors[-1]))
    is_unknown = ownership and ownership.owner.label is None and chunk.possessors[-1].text in WORDS.they
    if is_unknown and chunk.text.removesuffix("s") in WORDS.also_adjectives:
        return  # Carrots have "their green tops" too.
    yield from _cue(parse, index, ownership, _colours_after(parse, index))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "She wears a dress. The dress is bright red.": ["a bright red dress"],
        "She wears a dress. The dress has a pattern.": [],
        "A man stands by a rack. The dress is red.": [],
    },
)
def garment_mentioned_again(parse: Parse, index: int) -> Iterator[Candidate]:
    """A garment that someone was said to wear. It is a cue again only if its colour is told."""
    chunk = parse.chunks[index]
    if chunk.article != "the" or chunk.possessors or parse.references.subject_at(index) is not chunk:
        return
    is_the_whole = _garment(chunk).evidence == "generic" and chunk.text not in WORDS.parts_of_garments
    if wearer := parse.wearers.get(_ANY_GARMENT if is_the_whole else chunk.text):
        parse.worn[index] = Ownership(wearer)
        if colours := _colours_after(parse, index):
            yield from _cue(parse, index, Ownership(wearer), colours)


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A person in a pink ball gown, tiara and stilettos": ["a tiara", "stilettos"],
        "He wears a blazer over a T-shirt, paired with jeans.": ["a t-shirt", "jeans"],
        "A girl with long hair and glasses": ["glasses"],
        "Her outfit consists of a blouse and a skirt.": ["a blouse", "a skirt"],
        "He is in uniform. The uniform includes a tie.": ["a tie"],
        "Her attire is a pink dress.": ["a pink dress"],
        "He has no hat or gloves.": ["not gloves"],
        "She carries a purse with a strap.": [],
        "He wears a hat, and a coat hangs on the door.": [],
    },
    tier=1,
)
def listed_garment(parse: Parse, index: int) -> Iterator[Candidate]:
    """A garment that follows something else that a person wears or has."""
    chunks = parse.chunks
    place = previous_item(chunks, index)
    if place is None or starts_a_clause(chunks, index):
        return
    if chunks[index - 1].role == "with" and chunks[index].text in WORDS.trimmings:
        return
    earlier = parse.worn.get(place)
    if earlier is None and chunks[place].body and not chunks[place].possessors:
        earlier = parse.owners.of[place]
        if earlier.tie == "none" or _garment(chunks[index]).evidence == "generic":
            return
    if earlier:
        words = {chunk.text for chunk in chunks[place + 1 : index]}
        goes_on_denying = earlier.negated and ("or" in words or chunks.at(index + 1).text == "or")
        negated = goes_on_denying or "not" in words or not words.isdisjoint(WORDS.denials)
        yield from _cue(parse, index, Ownership(earlier.owner, "close", negated))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "The individual wears a navy suit.": ["a navy suit"],
        "Dressed in a chef's hat, she waits.": ["a chef's hat"],
        "A man bundled up in a parka": ["a parka"],
        "A boy is putting on a pair of boots.": ["boots"],
        "A woman wearing a zorbet": ["a zorbet"],
        "They wore no jewellery.": ["not jewellery"],
        "She isn't wearing a helmet.": ["not a helmet"],
        "He wears neither a hat nor a tie.": ["not a hat"],
        "I'm wearing my mother's pearls.": ["pearls"],
        "A mannequin wearing a gown": [],
    },
    tier=2,
)
def worn_garment(parse: Parse, index: int) -> Iterator[Candidate]:
    """The object of a verb of wearing, which need not be a listed noun."""
    chunks = parse.chunks
    verb = chunks.verb_of_wearing(chunks.list_start(index))
    if verb is not None and chunks.at(verb - 1).garment and _garment(chunks[index]).evidence == "rare":
        return  # The chains of "a dress adorned with chains" are the dress's.
    if verb is not None and not starts_a_clause(chunks, index):
        negated = is_denied(chunks, verb) or chunks[verb + 1].text == "neither"
        yield from _cue(parse, index, _owned_by(doer(chunks, verb, parse.references), negated))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A woman in a suit hands a scarf to a person in a skirt.": ["a suit", "a skirt"],
        "A man stands in the street in a red hiking jacket.": ["a red hiking jacket"],
        "A person rides a horse in a cowboy hat.": ["a cowboy hat"],
        "A woman puts apples in a bag.": [],
        "A person in a shoe store": [],
        "A dog in a sweater": [],
    },
    tier=3,
)
def garment_after_in(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    evidence = _garment(chunk).evidence
    if chunks.at(index - 1).text != "in" or evidence == "carried" or chunks.at(index - 2).text in WORDS.wrapped:
        return
    follows_a_person = chunks.at(index - 2).role in BEINGS
    if evidence == "rare" and not (follows_a_person and _is_surely_worn(chunk)):
        return
    if evidence != "ambiguous" or follows_a_person or chunk.modifiers or chunk.head.word.plural:
        wearer = attached_to(chunks, index - 1, parse.references)
        yield from _cue(parse, index, _owned_by(wearer, is_denied(chunks, index - 1)))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A person with a camera and a backpack": ["a backpack"],
        "She has a red hat on.": ["a red hat"],
        "A rider without a helmet": ["not a helmet"],
        "A person holds a bottle with a red cap.": [],
        "A man stands by a rack with dresses.": [],
    },
    tier=4,
)
def garment_after_with(parse: Parse, index: int) -> Iterator[Candidate]:
    """A garment that someone has, or is with."""
    chunks, evidence = parse.chunks, _garment(parse.chunks[index]).evidence
    place = chunks.list_start(index) - 1
    link = chunks.at(place)
    if link.role not in ("with", "have") or link.text in WORDS.wearing or starts_a_clause(chunks, index):
        return
    if evidence == "rare" or (evidence == "generic" and chunks[index].head.word.role != "clothing"):
        return
    if link.role == "have":
        owner = doer(chunks, place, parse.references)
    elif belongs_to_a_thing(chunks, index, place):
        return
    else:
        owner = attached_to(chunks, place, parse.references)
    yield from _cue(parse, index, _owned_by(owner, link.text in WORDS.denials or is_denied(chunks, place)))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A person carrying a cup and a pink handbag": ["a pink handbag"],
        "She holds an umbrella.": ["an umbrella"],
        "She holds a dress.": [],
        "He holds a bag of oranges.": [],
    },
    tier=5,
)
def carried_accessory(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    if _garment(chunks[index]).evidence == "carried":
        verb = chunks.list_start(index) - 1
        verb -= chunks.at(verb).text in WORDS.particles
        if chunks.at(verb).text in WORDS.carrying:
            yield from _cue(parse, index, _owned_by(doer(chunks, verb, parse.references), is_denied(chunks, verb)))


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A gold chain hangs around his neck.": ["a gold chain"],
        "She walks, a bag slung over her shoulder.": ["a bag"],
        "On his head sits a black fedora.": ["a black fedora"],
        "A hat is in her hand.": [],
    },
    tier=6,
)
def garment_on_the_body(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    link, part, verb = (chunks.at(index - step) for step in (3, 2, 1))
    if link.text in WORDS.on_the_body and part.body and part.possessors and verb.is_finite_verb:
        yield from _cue(parse, index, _owned_by(parse.references.of(part)))
        return
    for place in range(index + 1, index + 5):
        link, part = chunks.at(place), chunks.at(place + 1)
        if link.text in WORDS.on_the_body and part.body and part.possessors:
            yield from _cue(parse, index, _owned_by(parse.references.of(part)))
        if link.role not in ("be", "verb", "unknown", "adverb", "adjective") and not link.is_unlisted:
            return


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "A gray jacket and black pants complete his outfit.": ["a gray jacket"],
        "A red hat completes the display.": [],
    },
    tier=7,
)
def garment_completing_an_outfit(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    for place, chunk in chunks.after(index):
        if chunk.text in WORDS.completing:
            whole = chunks.at(place + 1)
            if whole.possessors and (whole.garment or whole.text in WORDS.manners):
                yield from _cue(parse, index, _owned_by(parse.references.of(whole.possessors[-1])))
        if not (chunk.garment or chunk.role in JOINERS):
            return


@PATTERNS.add(
    Trigger.GARMENT,
    {
        "He wears a shirt with a logo on it and blue jeans.": ["blue jeans"],
        "She wears a tie with diagonal stripes in red, and a skirt.": ["a skirt"],
        "woman, red dress, smiling": ["a red dress"],
        "A woman in a coat sells hats and scarves.": [],
    },
    tier=8,
)
def garment_later_in_a_list(parse: Parse, index: int) -> Iterator[Candidate]:
    """A garment that is parted from the last one by that one's details, or is a keyword after a person."""
    chunks = parse.chunks
    if chunks.at(index - 1).role not in JOINERS or _garment(chunks[index]).evidence in ("rare", "generic"):
        return
    if chunks.at(index + 1).is_finite_verb and chunks.at(index - 2).role in BEINGS | {"comma"}:
        return
    for place, chunk in chunks.before(index):
        if place in parse.worn:
            if not starts_a_clause(chunks, index):
                yield from _cue(parse, index, parse.worn[place]._replace(negated=False))
            return
        is_a_keyword = place == index - 2 and chunks[index - 1].role == "comma" and not chunks[index].determiner
        if chunk.role == "person" and is_a_keyword and chunks.at(place - 1).role == "break":
            yield from _cue(parse, index, _owned_by(parse.references.of(chunk)))
        if not is_a_detail(chunks, place):
            return


@PATTERNS.add(
    Trigger.COLOUR,
    {
        "A person in black and white waits.": ["black and white clothing"],
        "She is dressed all in denim.": ["denim clothing"],
        "A woman in red dances.": ["red clothing"],
        "A photo of a person, in black and white": [],
        "A person in polka dots": ["polka dots"],
        "He wears a jacket adorned with white stripes.": [],
        "A person paints a fence in white.": [],
    },
)
def colour_as_clothing(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.article not in ("", "all") or chunk.possessors:
        return
    follows_a_person = chunks.at(index - 1).text == "in" and chunks.at(index - 2).role in BEINGS
    tokens = chunk.words
    if chunk.role != "adjective" and chunks.at(index - 1).text == "in" and chunk.head.word.plural and chunk.modifiers:
        tokens = chunk.modifiers  # The last word is a verb, or else an unlisted garment.
    if not _name_a_colour(tokens):
        return
    if chunks.at(index - 1).role != "with" and (verb := chunks.verb_of_wearing(index)) is not None:
        ownership = _owned_by(doer(chunks, verb, parse.references), is_denied(chunks, verb))
    else:
        ownership = _owned_by(parse.references.of(chunks[index - 2]) if follows_a_person else None)
    if ownership:
        parse.worn[index] = ownership
        phrase = " ".join(garment_modifiers(tokens)) + ("" if tokens[-1].word.plural else " clothing")
        yield Candidate(phrase, tokens[0].start, tokens[-1].end, ownership.owner, ownership.negated, "clothing")


@PATTERNS.add(
    Trigger.GARMENT_ADJECTIVE,
    {
        "A bespectacled, denim-clad man": ["glasses", "denim clothing"],
        "A woman in a hooded coat": [],
        "A masked bird": [],
    },
)
def garment_adjective(parse: Parse, index: int) -> Iterator[Candidate]:
    chunk = parse.chunks[index]
    if chunk.role == "person" and (owner := parse.references.of(chunk)):
        for token in chunk.modifiers:
            if trait := token.word.garment_trait:
                phrase = fill(trait.template, token.word.plain)
                yield Candidate(phrase, token.start, token.end, owner, False, trait.category)


def _cue(parse: Parse, index: int, ownership: Ownership | None, colours: Sequence[Token] = ()) -> Iterator[Candidate]:
    """Record who wears a garment, and word it. `colours` are those that follow it: "her coat is red"."""
    chunks, chunk = parse.chunks, parse.chunks[index]
    garment = _garment(chunk)
    if ownership is None or (garment.evidence != "plain" and chunks.at(index + 1).text == "of"):
        return  # "A bag of oranges", "the top of a hill".
    if chunk.article == "no":
        ownership = ownership._replace(negated=True)
    parse.worn[index] = ownership
    owner, _, negated = ownership
    if not negated:
        wearers = parse.wearers
        wearers[chunk.text] = wearers[_ANY_GARMENT] = owner
    words, first = garment_modifiers([*colours, *chunk.modifiers] if colours else chunk.modifiers), chunk
    if chunk.possessors and chunk.names_its_kind:
        first = chunk.possessors[-1]
        words = [*garment_modifiers(first.modifiers), f"{first.text}'s", *words]
    if words or negated or garment.evidence != "generic":  # Everyone has "an outfit".
        category = garment.category
        for token in chunk.modifiers:
            category = "cultural-dress" if token.word.is_cultural else category
        start, end = phrase_start(first, first.words[0]), (colours[-1] if colours else chunk.head).end
        yield Candidate(
            noun_phrase(words, chunk.head.word), start, end, owner, negated, category, False, chunk.modifiers
        )


def _garment(chunk: Chunk) -> Garment:
    assert chunk.garment is not None
    return chunk.garment


def _owned_by(owner: Referent | None, negated: bool = False) -> Ownership | None:
    return Ownership(owner, "close", negated) if owner and owner.kind == "person" else None


def _is_surely_worn(chunk: Chunk) -> bool:
    """A person can be "in a tank" or "in a band", but "in a black tank" or "in a habit" is dressed."""
    is_coloured = any(token.word.quality == "colour" for token in chunk.modifiers)
    return is_coloured or _garment(chunk).category == "cultural-dress"


def _colours_after(parse: Parse, index: int) -> list[Token]:
    """As in "her coat is dark red"."""
    predicates = (each.tokens for each in parse.predicates(index) if not each.negated)
    return [token for tokens in predicates if tokens[-1].word.quality == "colour" for token in tokens]


def _name_a_colour(tokens: Sequence[Token]) -> bool:
    last = tokens[-1].word
    return (last.quality == "colour" or last.is_a_fabric) and last.text not in WORDS.not_worn_alone
