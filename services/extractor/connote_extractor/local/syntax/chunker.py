"""Groups a sentence's tokens into noun phrases, adjective phrases and single words."""

from collections.abc import Sequence

from connote_extractor.local.lexicon import WORDS, Garment, Role, Trigger, Word
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, MEMBERS, NOUNS, Chunk, Chunks
from connote_extractor.local.syntax.context import PARTICIPLE_ENDINGS, TokensInContext
from connote_extractor.local.syntax.garments import garment_head
from connote_extractor.local.syntax.tokens import Token

_DETERMINERS = frozenset({"article", "determiner", "possessive"})
_CONTENT = NOUNS | {"adjective", "unknown"}
_OPEN_AN_OBJECT = frozenset({"a", "an", "the", "no", "some", "his", "her", "my"})
_ONLY_OF_PEOPLE = frozenset({"who", "whom", "wearing", "wears", "wore", "dressed", "smiles", "smiling"})
_OF_A_FACE = frozenset({"face", "eyes", "hair", "beard", "cheeks", "chin", "jaw", "nose", "complexion", "features"})
_HUES = frozenset({"color", "colour", "hue", "tint"})
_UNLISTED_GARMENT = Garment("clothing", "rare")
_BEFORE_A_GARMENT = JOINERS | {"with", "have", "clothing"}
_MOST_POSSESSORS = 3
_LOOK_AHEAD = 8


def chunk(tokens: list[Token]) -> Chunks:
    chunks = _Chunker(tokens).run()
    _attach_pronouns(chunks)
    _recognise_unlisted_person(chunks)
    for index, phrase in enumerate(chunks):
        if phrase.is_unlisted and _has_a_face(phrase) and chunks.is_in_a_story(index):
            phrase.role = "person"
    return chunks


def _attach_pronouns(chunks: Chunks) -> None:
    """In "Kim (she/her) smiles", the brackets are a part of the name."""
    for index in reversed([index for index, each in enumerate(chunks) if each.text == "("]):
        named, label = chunks.at(index - 1), chunks[index + 1 : index + 5]
        is_someone = named.role == "person" or named.head.capitalised
        if is_someone and "".join(each.text for each in label) in ("she/her)", "he/him)"):
            named.role = named.role if named.role in BEINGS else "name"
            named.pronoun = label[0].head
            del chunks[index : index + 5]


def _recognise_unlisted_person(chunks: Chunks) -> None:
    """No list has every noun for a person. Until someone else is named, one that is described like a person is one."""
    for index, candidate in enumerate(chunks):
        if any(phrase.role in BEINGS or phrase.role == "pronoun" for phrase in (candidate, *candidate.possessors)):
            return
        before = chunks.at(index - 1)
        if not candidate.is_unlisted or (before.role == "preposition" and before.text != "of"):
            continue
        after = chunks.at(chunks.skip(index + 1, frozenset({"comma", "be", "adverb"})))
        owned = chunks.after(index) if after.role in ("with", "have") else ()
        parts = [other.body for place, other in owned if other.body and not chunks.qualifies_a_noun(place)]
        has_human_parts = any(part.reach == "human" for part in parts) or (
            candidate.may_be_an_agent and (len(parts) > 1 or any(part.category == "eyes" for part in parts))
        )
        has_human_parts = has_human_parts or (bool(parts) and candidate.names_a_nationality)
        is_dressed = after.text == "in" and chunks.at(index + 2).garment is not None
        if is_dressed and (candidate.may_be_an_agent or candidate.names_a_nationality):
            candidate.role = "person"
        if has_human_parts or after.text in _ONLY_OF_PEOPLE or any(map(_marks_a_person, candidate.modifiers)):
            candidate.role = "person"


def _has_a_face(phrase: Chunk) -> bool:
    """A "red-faced stoker" has one, and a "high-backed pew" or a "gold-headed cane" does not."""
    compounds = (token.word.compound for token in phrase.modifiers)
    return any(compound and compound.noun.text in _OF_A_FACE for compound in compounds)


def _marks_a_person(token: Token) -> bool:
    word = token.word
    if word.compound:
        return word.compound.noun.text in ("skin", "hair", "beard") and word.compound.modifier.quality == "colour"
    return word.gender == "nonbinary" or (word.trait is not None and word.trait.category in ("facial-hair", "marking"))


def _leading_traits(modifiers: list[Token]) -> list[Token]:
    """In "woman, tall, long hair", the words up to "tall" are about the woman."""
    for index in range(len(modifiers) - 1, 0, -1):
        if modifiers[index].word.role == "comma" and modifiers[index - 1].word.is_only_a_trait:
            return modifiers[:index]
    return []


class _Chunker:
    def __init__(self, tokens: list[Token]) -> None:
        self._count = len(tokens)
        self._tokens = TokensInContext(tokens)
        self._index = 0
        self._chunks = Chunks()
        self._has_garments = any(token.word.triggers & Trigger.GARMENT for token in tokens)

    def run(self) -> Chunks:
        chunks = self._chunks
        while self._index < self._count:
            role = self._word().role
            starts_a_phrase = role in _CONTENT or role in _DETERMINERS
            if self._has_garments and (garment := self._garment_phrase()):
                chunks.append(garment)
            elif starts_a_phrase or self._tokens.modifies(self._index) or self._tokens.is_name(self._index):
                chunks.append(self._phrase())
                if self._has_garments:
                    self._note_garment(chunks[-1])
            else:
                chunks.append(Chunk(role, self._take()))
        return chunks

    def _word(self, offset: int = 0) -> Word:
        return self._tokens[self._index + offset].word

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _garment_phrase(self) -> Chunk | None:
        """A garment with all its modifiers, where one is expected: after "in", "wearing", "with" or "and"."""
        tokens, start, before = self._tokens, self._index, self._word(-1)
        if before.role not in _BEFORE_A_GARMENT and before.text not in WORDS.before_a_garment:
            return None
        determiner = self._determiner()
        if self._word().text in WORDS.garment_measures and self._word(1).text == "of":
            determiner = determiner if determiner and determiner.word.role != "article" else None
            self._index += 2
        first, head = self._index, garment_head(tokens, self._index)
        if head is None or tokens[head + 1].word.role == "genitive" or self._is_someone_else(before, head):
            self._index = start
            return None
        self._index = head + 1
        possessors = [Chunk("pronoun", determiner)] if determiner and determiner.word.role == "possessive" else []
        return Chunk(
            "clothing", tokens[head], determiner, tokens[first:head], possessors, None, tokens[head].word.garment
        )

    def _is_someone_else(self, before: Word, head: int) -> bool:
        """Whether "trainers" or the like keeps its other sense, because nothing before it is worn."""
        word = self._tokens[head].word
        if word.role not in ("person", "verb", "partitive") or before.text in WORDS.wearing or before.text == "in":
            return False
        return word.role != "partitive" and not any(chunk.garment for chunk in self._chunks[-3:])

    def _note_garment(self, phrase: Chunk) -> None:
        """Mark a garment that stands elsewhere, and take any unlisted noun that is worn for one."""
        word, following = phrase.head.word, self._word().text
        if phrase.role in ("clothing", "thing") and word.garment:
            phrase.garment = None if following in WORDS.of_garments and not word.plural else word.garment
        elif phrase.is_unlisted and not (word.is_a_fabric or word.impression or word.text in WORDS.not_worn):
            verb = self._chunks.verb_of_wearing(len(self._chunks) - 1)
            follows_a_colour = self._word(-2).quality == "colour"  # "Dressed in black shovels snow."
            is_a_verb = word.plural and (phrase.article in WORDS.indefinite or follows_a_colour)
            if verb is not None and self._chunks[verb].text in WORDS.surely_wearing and not is_a_verb:
                phrase.garment = _UNLISTED_GARMENT

    def _phrase(self) -> Chunk:
        """A simple phrase, or several joined by "'s" or by a measure's "of"."""
        before = self._word(-1)
        phrase = self._simple_phrase(())
        while phrase.role in NOUNS:
            if self._word().role == "genitive" and (
                self._word(1).role in _CONTENT or self._tokens.modifies(self._index + 1)
            ):
                self._take()
                phrase = self._simple_phrase([*phrase.possessors, phrase][-_MOST_POSSESSORS:])
            elif self._measures(phrase):
                self._take()
                measure, phrase = phrase, self._simple_phrase(phrase.possessors)
                if measure.article == "no":
                    phrase.determiner = measure.determiner
                if phrase.role == "adjective":  # "A dark shade of brown" is dark brown.
                    shades = [token for token in measure.modifiers if token.word.quality == "colour"]
                    phrase.modifiers = [*shades, *phrase.modifiers]
                elif not phrase.modifiers and phrase.head.word.uncountable:  # "A thick mop of hair" is thick hair.
                    phrase.modifiers = [t for t in measure.modifiers if t.word.quality in ("colour", "physical")]
            else:
                break
        # A "figure" is a person, unless somebody has it.
        if phrase.role == "person" and phrase.head.word.body:
            earlier = self._chunks.at(len(self._chunks) - 2).role
            follows_a_part = before.role in JOINERS and earlier == "body"
            follows_its_owner = before.role in ("have", "with") or (before.text == "of" and earlier == "person")
            if phrase.possessors or follows_its_owner or follows_a_part:
                phrase.role = "body"
        return phrase

    def _measures(self, phrase: Chunk) -> bool:
        """In "a mop of red hair" and "a shade of grey", the first noun only measures what follows."""
        if self._word().text != "of" or not (phrase.role == "partitive" or phrase.text in ("head", "mane")):
            return False
        tokens, after = self._tokens, self._index + 1
        for _ in range(_LOOK_AHEAD):
            if not (tokens.modifies(after) or tokens.joins_modifiers(after) or tokens[after].word.looks_adjectival):
                break
            after += 1
        ends_in_a_colour = phrase.role == "partitive" and self._tokens[after - 1].word.quality == "colour"
        return self._tokens[after].word.role == "body" or ends_in_a_colour

    def _simple_phrase(self, possessors: Sequence[Chunk]) -> Chunk:
        is_predicate = self._word(-1).role in ("be", "become", "comma") or self._word(-1).text == "of"
        determiner = self._determiner()
        if determiner and determiner.word.role == "possessive":
            possessors = [Chunk("pronoun", determiner)]
        opened = bool(determiner or possessors)
        modifiers = self._modifiers(opened=opened, possessed=bool(possessors))
        if is_predicate and not opened and self._word().role == "body" and (traits := _leading_traits(modifiers)):
            self._index -= len(modifiers) - len(traits)
            return Chunk("adjective", traits[-1], modifiers=traits)
        word = self._word()
        if word.text in _HUES and is_predicate and modifiers and modifiers[-1].word.quality == "colour":
            self._take()  # "Her hair is a dark brown colour."
            return Chunk("adjective", modifiers[-1], determiner, modifiers)
        if word.quality and word.role in NOUNS and (not opened or (is_predicate and word.quality == "colour")):
            modifiers.append(self._take())  # "Her hair is blonde" brings in nobody new.
        elif word.body and opened and (word.role == "adverb" or (word.role == "become" and modifiers)):
            # "Her back" and "a bold look", but not "pulled back" or "made her look".
            return Chunk("body", self._take(), determiner, modifiers, possessors)
        elif word.body and not (opened or modifiers) and self._stands_as_a_verb():
            return Chunk("verb", self._take())
        elif word.role in NOUNS or self._tokens.is_name(self._index):
            return self._noun_phrase(determiner, modifiers, possessors)
        elif word.role == "unknown" and self._heads_a_phrase(modifiers, opened=opened):
            return Chunk("thing", self._take(), determiner, modifiers, possessors)
        return self._headless(determiner, modifiers, possessors)

    def _determiner(self) -> Token | None:
        """Read "all the" or "her two", and return the word that matters."""
        determiner = None
        while self._word().role in _DETERMINERS:
            if determiner and determiner.word.role == "possessive" and self._word().text in _OPEN_AN_OBJECT:
                break  # "He gave her a smile."
            token = self._take()
            if determiner is None or token.word.role == "possessive":
                determiner = token
        return determiner

    def _headless(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        if determiner is None and not modifiers:
            return Chunk(self._word().role, self._take(), possessors=possessors)
        last = self._tokens[self._index - 1]
        if last.word.text in MEMBERS and self._word().role in ("with", "have", "be", "relative"):
            return Chunk("pronoun", last)
        if modifiers:
            return Chunk("thing" if possessors else "adjective", last, determiner, modifiers, possessors)
        return Chunk("pronoun" if last.word.role == "possessive" else "determiner", last)

    def _stands_as_a_verb(self) -> bool:
        """As in "she braids her hair" and "he must stoop"."""
        follows_a_subject = self._word(-1).role in ("pronoun", "auxiliary") or self._word(-1).text in ("to", "never")
        return follows_a_subject or self._word(1).role in ("article", "possessive")

    def _heads_a_phrase(self, modifiers: list[Token], *, opened: bool) -> bool:
        """Whether an unlisted word is a noun here, and not a verb."""
        word = self._word()
        if modifiers:
            return not word.text.endswith(PARTICIPLE_ENDINGS)
        follows_a_subject = self._word(-1).role in BEINGS or self._word(-1).role in ("pronoun", "relative", "auxiliary")
        return opened or not (word.looks_adjectival or follows_a_subject)

    def _modifiers(self, *, opened: bool, possessed: bool) -> list[Token]:
        start = self._index
        while (
            self._tokens.modifies(self._index)
            or (self._index > start and self._tokens.joins_modifiers(self._index))
            or self._tokens.is_unlisted_modifier(self._index, opened=opened or self._index > start, possessed=possessed)
        ):
            self._index += 1
        return self._tokens[start : self._index]

    def _noun_phrase(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        """Read a run of nouns, of which the last is the head: "hair dryer", "baby elephant", "Mrs. Fox"."""
        role = "name" if self._tokens.is_name(self._index) else self._word().role
        head = self._take()
        # "Her hair brushes" and "a hairy chest washes" end at the body word.
        may_be_plural = not possessors and (determiner is None or determiner.word.role != "article")
        while next_role := self._continued_role(role, head.word, may_be_plural=may_be_plural):
            modifiers.append(head)
            head, role = self._take(), next_role
        phrase = Chunk("person" if role == "title" else role, head, determiner, modifiers, possessors)
        is_a_place = any(token.word.is_a_place and token.capitalised for token in (*modifiers, head))
        if role == "name" and not phrase.is_titled and (determiner or is_a_place):
            phrase.role = "thing"
        return phrase

    def _continued_role(self, role: Role, head: Word, *, may_be_plural: bool) -> Role | None:
        """The phrase's new role, if the next token is part of it."""
        token = self._tokens[self._index]
        word = token.word
        if token.capitalised and word.role in _CONTENT and role in ("title", "name", "person"):
            is_a_breed = word.role == "animal" and role == "name" and self._word(-2).role in _DETERMINERS
            return "animal" if is_a_breed else "name"  # "A Siberian Tiger", but "Mr. Fox".
        if word.role not in NOUNS or word.role == "partitive" or head.plural or role == "name":
            return None
        if word.role == "body":
            # After a noun, "faces" and "waves" are verbs.
            is_noun = word.body is not None and (word.body.reach != "ambiguous" or word.uncountable)
            is_noun = is_noun and word.text not in ("faces", "heads")
            return "body" if is_noun and role != "person" and self._word(1).role not in _DETERMINERS else None
        may_be_a_verb = word.plural and (not may_be_plural or role == "person" or self._word(1).role in _DETERMINERS)
        return None if may_be_a_verb or (role == "person" and word.text.endswith("ing")) else word.role
