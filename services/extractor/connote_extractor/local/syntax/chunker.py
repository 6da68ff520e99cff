"""Groups a sentence's tokens into noun phrases, adjective phrases and single words."""

from collections.abc import Sequence

from connote_extractor.local.lexicon import WORDS, Garment, Role, Word
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, Chunk, Chunks
from connote_extractor.local.syntax.context import PARTICIPLE_ENDINGS, TokensInContext
from connote_extractor.local.syntax.garments import garment_head
from connote_extractor.local.syntax.people import recognise_people
from connote_extractor.local.syntax.tokens import Token

_DETERMINERS = frozenset({"article", "determiner", "possessive"})
_CONTENT = NOUNS | {"adjective", "unknown"}
_OPEN_A_PHRASE = _DETERMINERS | _CONTENT
_BEFORE_A_GARMENT = JOINERS | {"with", "have", "clothing"}
_SUBJECTS = BEINGS | {"pronoun", "relative", "auxiliary"}
_UNLISTED_GARMENT = Garment("clothing", "rare")
_MOST_POSSESSORS = 3
_LOOK_AHEAD = 8


def chunk(tokens: list[Token]) -> Chunks:
    chunks = _Chunker(tokens).run()
    recognise_people(chunks)
    return chunks


def _leading_traits(modifiers: list[Token]) -> list[Token]:
    """In "woman, tall, long hair", the words up to "tall" are about the woman."""
    for index in range(len(modifiers) - 1, 0, -1):
        if modifiers[index].word.role == "comma" and modifiers[index - 1].word.is_only_a_trait:
            return modifiers[:index]
    return []


class _Chunker:
    """Reads from left to right. `_index` is the next token, and `_words` spares the loops an attribute lookup."""

    def __init__(self, tokens: list[Token]) -> None:
        self._count = len(tokens)
        self._tokens = TokensInContext(tokens)
        self._words = self._tokens.words
        self._index = 0
        self._chunks = Chunks()
        self._last_garment = -1
        for index, word in enumerate(self._words):
            if word.garment:
                self._last_garment = index

    def run(self) -> Chunks:
        chunks, tokens, words = self._chunks, self._tokens, self._words
        while (index := self._index) < self._count:
            word, before = words[index], words[index - 1]
            expects_a_garment = index <= self._last_garment and (
                before.role in _BEFORE_A_GARMENT or before.text in WORDS.before_a_garment
            )
            if expects_a_garment and (garment := self._garment_phrase()):
                chunks.append(garment)
            elif (
                word.role in _OPEN_A_PHRASE
                or (word.may_modify and tokens.modifies(index))
                or (tokens[index].capitalised and tokens.is_name(index))
            ):
                chunks.append(phrase := self._phrase())
                if phrase.role in ("clothing", "thing"):
                    self._note_garment(phrase, before)
            else:
                chunks.append(Chunk(word.role, tokens[index]))
                self._index += 1
        return chunks

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _garment_phrase(self) -> Chunk | None:
        """A garment with all its modifiers, where one is expected: after "in", "wearing", "with" or "and"."""
        tokens, words, start = self._tokens, self._words, self._index
        determiner = self._determiner() if words[start].role in _DETERMINERS else None
        if words[self._index].text in WORDS.garment_measures and words[self._index + 1].text == "of":
            determiner = determiner if determiner and determiner.word.role != "article" else None
            self._index += 2
        first, head = self._index, garment_head(tokens, self._index)
        if head is None or words[head + 1].role == "genitive" or self._keeps_its_other_sense(start, words[head]):
            self._index = start
            return None
        self._index = head + 1
        possessors = [Chunk("pronoun", determiner)] if determiner and determiner.word.role == "possessive" else ()
        phrase = Chunk("clothing", tokens[head], determiner, tokens[first:head], possessors)
        phrase.garment = words[head].garment
        return phrase

    def _keeps_its_other_sense(self, start: int, word: Word) -> bool:
        """Whether "trainers" are people here, because nothing before them is worn."""
        if word.role not in ("person", "verb"):
            return False
        before = self._words[start - 1].text
        return not (before in WORDS.wearing or before == "in" or any(chunk.garment for chunk in self._chunks[-3:]))

    def _note_garment(self, phrase: Chunk, before: Word) -> None:
        """Mark a garment that stands elsewhere, and take any unlisted noun that is worn for one."""
        word = phrase.head.word
        if word.garment:
            names_something_else = self._words[self._index].text in WORDS.of_garments and not word.plural
            is_a_verb = (
                word.text in WORDS.garment_verbs and before.role in NOUNS and self._words[self._index - 2] is before
            )
            phrase.garment = None if names_something_else or is_a_verb else word.garment
        elif word.role == "unknown" and (before.role == "have" or before.text == "in"):
            verb = self._chunks.verb_of_wearing(len(self._chunks) - 1)
            if verb is None or self._chunks[verb].text not in WORDS.surely_wearing:
                return
            follows_a_colour = self._words[self._index - 2].quality == "colour"  # "Dressed in black shovels snow."
            is_a_verb = word.plural and (phrase.article in WORDS.indefinite or follows_a_colour)
            following = self._words[self._index]
            is_cut_short = following.role == "unknown" and not following.text.endswith(("s", *PARTICIPLE_ENDINGS))
            is_no_garment = word.is_a_fabric or word.impression or word.capitalised or word.text in WORDS.not_worn
            if not (is_a_verb or is_cut_short or is_no_garment):
                phrase.garment = _UNLISTED_GARMENT

    def _phrase(self) -> Chunk:
        """A simple phrase, or several joined by "'s" or by a measure's "of"."""
        words = self._words
        before = words[self._index - 1]
        phrase = self._simple_phrase(())
        while phrase.role in NOUNS:
            index = self._index
            if words[index].role == "genitive" and (
                words[index + 1].role in _CONTENT or self._tokens.modifies(index + 1)
            ):
                self._index += 1
                phrase = self._simple_phrase([*phrase.possessors, phrase][-_MOST_POSSESSORS:])
            elif words[index].text == "of" and self._measures(phrase):
                self._index += 1
                phrase = self._measured(phrase)
            else:
                break
        # A "figure" is a person, unless somebody has it.
        if phrase.role == "person" and phrase.head.word.body:
            earlier = self._chunks.at(len(self._chunks) - 2).role
            follows_a_part = before.role in JOINERS and earlier == "body"
            follows_its_owner = before.role in ("have", "with") or (before.text == "of" and earlier == "person")
            if phrase.possessors or follows_its_owner or follows_a_part:
                return phrase.as_a("body")
        return phrase

    def _measures(self, phrase: Chunk) -> bool:
        """In "a mop of red hair" and "a shade of grey", the first noun only measures what follows "of"."""
        if phrase.role != "partitive" and phrase.text not in WORDS.measures_of_hair:
            return False
        tokens, words, after = self._tokens, self._words, self._index + 1
        for _ in range(_LOOK_AHEAD):
            if not (tokens.modifies(after) or tokens.joins_modifiers(after) or words[after].looks_adjectival):
                break
            after += 1
        return words[after].role == "body" or (phrase.role == "partitive" and words[after - 1].quality == "colour")

    def _measured(self, measure: Chunk) -> Chunk:
        """What follows a measure's "of", with those of the measure's words that describe it."""
        phrase = self._simple_phrase(measure.possessors)
        modifiers = phrase.modifiers
        if phrase.role == "adjective":  # "A dark shade of brown" is dark brown.
            modifiers = [*(token for token in measure.modifiers if token.word.quality == "colour"), *modifiers]
        elif not modifiers and phrase.head.word.uncountable:  # "A thick mop of hair" is thick hair.
            modifiers = [token for token in measure.modifiers if token.word.quality in ("colour", "physical")]
        determiner = measure.determiner if measure.article == "no" else phrase.determiner
        return Chunk(phrase.role, phrase.head, determiner, modifiers, phrase.possessors)

    def _simple_phrase(self, possessors: Sequence[Chunk]) -> Chunk:
        tokens, words = self._tokens, self._words
        before = words[self._index - 1]
        determiner = self._determiner() if words[self._index].role in _DETERMINERS else None
        if determiner and determiner.word.role == "possessive":
            possessors = [Chunk("pronoun", determiner)]
        opened = bool(determiner or possessors)
        modifiers = self._modifiers(opened, bool(possessors)) if words[self._index].may_modify else []
        word = words[self._index]
        if (word.quality or word.body or word.text in WORDS.hues) and (
            phrase := self._phrase_of_a_doubtful_word(before, determiner, modifiers, possessors)
        ):
            return phrase
        if word.role in NOUNS or (tokens[self._index].capitalised and tokens.is_name(self._index)):
            return self._noun_phrase(determiner, modifiers, possessors)
        if word.role == "unknown" and self._heads_a_phrase(modifiers, opened):
            return Chunk("thing", self._take(), determiner, modifiers, possessors)
        return self._headless(determiner, modifiers, possessors)

    def _phrase_of_a_doubtful_word(
        self, before: Word, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]
    ) -> Chunk | None:
        """Where a word such as "blonde", "back" or "braids" is not what its class says, the phrase that it ends."""
        word, opened = self._words[self._index], bool(determiner or possessors)
        is_predicate = before.role in ("be", "become", "comma") or before.text == "of"
        if is_predicate and not opened and word.role == "body" and (traits := _leading_traits(modifiers)):
            self._index -= len(modifiers) - len(traits)
            return Chunk("adjective", traits[-1], modifiers=traits)
        if word.text in WORDS.hues and is_predicate and modifiers and modifiers[-1].word.quality == "colour":
            self._index += 1  # "Her hair is a dark brown colour."
            return Chunk("adjective", modifiers[-1], determiner, modifiers)
        if word.quality and word.role in NOUNS and (not opened or (is_predicate and word.quality == "colour")):
            # "Her hair is blonde" brings in nobody new.
            return self._headless(determiner, [*modifiers, self._take()], possessors)
        if word.body and opened and (word.role == "adverb" or (word.role == "become" and modifiers)):
            # "Her back" and "a bold look", but not "pulled back" or "made her look".
            return Chunk("body", self._take(), determiner, modifiers, possessors)
        if word.body and not (opened or modifiers) and self._stands_as_a_verb():
            return Chunk("verb", self._take())
        return None

    def _determiner(self) -> Token | None:
        """Read "all the" or "her two", and return the word that matters."""
        determiner = None
        while (word := self._words[self._index]).role in _DETERMINERS:
            if determiner and determiner.word.role == "possessive" and word.text in WORDS.open_an_object:
                break  # "He gave her a smile."
            if determiner is None or word.role == "possessive":
                determiner = self._tokens[self._index]
            self._index += 1
        return determiner

    def _headless(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        following = self._words[self._index]
        if determiner is None and not modifiers:
            return Chunk(following.role, self._take(), possessors=possessors)
        last = self._tokens[self._index - 1]
        if last.word.text in WORDS.members:
            is_dressed = following.text in WORDS.wrapped or (
                following.text == "in" and self._index < self._last_garment
            )
            if is_dressed or following.role in ("with", "have", "be", "relative"):
                return Chunk("pronoun", last)
        if modifiers:
            return Chunk("thing" if possessors else "adjective", last, determiner, modifiers, possessors)
        return Chunk("pronoun" if last.word.role == "possessive" else "determiner", last)

    def _stands_as_a_verb(self) -> bool:
        """As in "she braids her hair" and "he must stoop"."""
        before, after = self._words[self._index - 1], self._words[self._index + 1]
        follows_a_subject = before.role in ("pronoun", "auxiliary") or before.text in WORDS.before_a_verb
        return follows_a_subject or after.role in ("article", "possessive")

    def _heads_a_phrase(self, modifiers: list[Token], opened: bool) -> bool:
        """Whether an unlisted word is a noun here, and not a verb."""
        word = self._words[self._index]
        if modifiers:
            return not word.text.endswith(PARTICIPLE_ENDINGS)
        return opened or not (word.looks_adjectival or self._words[self._index - 1].role in _SUBJECTS)

    def _modifiers(self, opened: bool, possessed: bool) -> list[Token]:
        tokens, words = self._tokens, self._words
        start = index = self._index
        while True:
            word = words[index]
            if word.role in JOINERS:
                goes_on = index > start and tokens.joins_modifiers(index) and not self._ends_a_place(index)
            elif word.role == "unknown":
                goes_on = tokens.is_unlisted_modifier(index, opened or index > start, possessed)
            else:
                goes_on = word.may_modify and tokens.modifies(index)
            if not goes_on:
                self._index = index
                return tokens[start:index]
            index += 1

    def _ends_a_place(self, joiner: int) -> bool:
        """In "a logo on the front and green pants", the pants are not "front and green"."""
        return self._words[joiner - 1].names_a_side and garment_head(self._tokens, joiner + 1) is not None

    def _noun_phrase(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        """Read a run of nouns, of which the last is the head: "hair dryer", "baby elephant", "Mrs. Fox"."""
        head = self._take()
        role = "name" if head.capitalised and self._tokens.is_name(self._index - 1) else head.word.role
        # "Her hair brushes" and "a hairy chest washes" end at the body word.
        may_be_plural = not possessors and (determiner is None or determiner.word.role != "article")
        while self._words[self._index].role in _CONTENT and (
            next_role := self._continued_role(role, head.word, may_be_plural)
        ):
            modifiers.append(head)
            head, role = self._take(), next_role
        phrase = Chunk("person" if role == "title" else role, head, determiner, modifiers, possessors)
        if role == "name" and not phrase.is_titled:
            is_a_place = any(token.word.is_a_place and token.capitalised for token in phrase.words)
            return phrase.as_a("thing") if determiner or is_a_place else phrase
        return phrase

    def _continued_role(self, role: Role, head: Word, may_be_plural: bool) -> Role | None:
        """The phrase's new role, if the next token is part of it."""
        words, index = self._words, self._index
        word = words[index]
        if self._tokens[index].capitalised and role in ("title", "name", "person"):
            is_a_breed = word.role == "animal" and role == "name" and words[index - 2].role in _DETERMINERS
            return "animal" if is_a_breed else "name"  # "A Siberian Tiger", but "Mr. Fox".
        if word.role not in NOUNS or word.role == "partitive" or head.plural or role == "name":
            return None
        has_an_object = words[index + 1].role in _DETERMINERS
        if word.role == "body":
            # After a noun, "faces" and "waves" are verbs.
            is_noun = word.body is not None and (word.body.reach != "ambiguous" or word.uncountable)
            is_noun = is_noun and word.text not in WORDS.part_verbs
            return "body" if is_noun and role != "person" and not has_an_object else None
        may_be_a_verb = word.plural and (not may_be_plural or role == "person" or has_an_object)
        return None if may_be_a_verb or (role == "person" and word.text.endswith("ing")) else word.role
