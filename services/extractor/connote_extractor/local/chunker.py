"""Groups a sentence's tokens into noun phrases, adjective phrases and single words."""

from collections.abc import Sequence

from connote_extractor.local.chunks import BEINGS, EDGE, JOINERS, MEMBERS, NOUNS, Chunk, Chunks
from connote_extractor.local.lexicon import Role, Word
from connote_extractor.local.tokens import Token

_DETERMINERS = frozenset({"article", "determiner", "possessive"})
_CONTENT = NOUNS | {"adjective", "unknown"}
_OPEN_AN_OBJECT = frozenset({"a", "an", "the", "no", "some", "his", "her", "my"})
_PARTICIPLE_ENDINGS = ("ed", "ing")
_ONLY_OF_PEOPLE = frozenset({"who", "whom", "wearing", "wears", "wore", "dressed", "smiles", "smiling"})
_AFTER_A_SUBJECT = JOINERS | {"have", "be", "become", "auxiliary", "verb", "adverb"}
_MOST_POSSESSORS = 3
_LOOK_AHEAD = 8


def chunk(tokens: list[Token]) -> Chunks:
    chunks = _Chunker(tokens).run()
    _recognise_unlisted_person(chunks)
    return chunks


def _recognise_unlisted_person(chunks: Chunks) -> None:
    """No list has every noun for a person. Until someone else is named, one that is described like a person is one."""
    for index, candidate in enumerate(chunks):
        if any(phrase.role in BEINGS or phrase.role == "pronoun" for phrase in (candidate, *candidate.possessors)):
            return
        before = chunks.at(index - 1)
        if not candidate.is_unlisted or (before.role == "preposition" and before.text != "of"):
            continue
        after = chunks.at(chunks.skip(index + 1, frozenset({"comma", "be", "adverb"})))
        has_a_human_part = after.role in ("with", "have") and any(
            other.body.reach == "human" for _, other in chunks.after(index) if other.body
        )
        if has_a_human_part or after.text in _ONLY_OF_PEOPLE or any(map(_marks_a_person, candidate.modifiers)):
            candidate.role = "person"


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
        # The padding ends every look-ahead, and is also what lies before the first token.
        self._tokens = [*tokens, *[EDGE.head] * 4]
        self._index = 0
        self._chunks = Chunks()

    def run(self) -> Chunks:
        chunks = self._chunks
        while self._index < self._count:
            role = self._word().role
            if role in _CONTENT or role in _DETERMINERS or self._modifies(self._index) or self._is_name(self._index):
                chunks.append(self._phrase())
            else:
                chunks.append(Chunk(role, self._take()))
        return chunks

    def _word(self, offset: int = 0) -> Word:
        return self._tokens[self._index + offset].word

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _phrase(self) -> Chunk:
        """A simple phrase, or several joined by "'s" or by a measure's "of"."""
        before = self._word(-1)
        phrase = self._simple_phrase(())
        while phrase.role in NOUNS:
            if self._word().role == "genitive" and (self._word(1).role in _CONTENT or self._modifies(self._index + 1)):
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
            else:
                break
        # A "figure" is a person, unless somebody has it.
        if phrase.role == "person" and phrase.head.word.body:
            follows_a_part = before.role in JOINERS and self._chunks.at(len(self._chunks) - 2).role == "body"
            if phrase.possessors or before.role in ("have", "with") or follows_a_part:
                phrase.role = "body"
        return phrase

    def _measures(self, phrase: Chunk) -> bool:
        """In "a mop of red hair" and "a shade of grey", the first noun only measures what follows."""
        if self._word().text != "of" or not (phrase.role == "partitive" or phrase.text in ("head", "mane")):
            return False
        after = self._index + 1
        for _ in range(_LOOK_AHEAD):
            if not (self._modifies(after) or self._joins_modifiers(after) or self._tokens[after].word.looks_adjectival):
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
        if word.quality and word.role in NOUNS and (not opened or (is_predicate and word.quality == "colour")):
            modifiers.append(self._take())  # "Her hair is blonde" brings in nobody new.
        elif word.body and word.role == "adverb" and opened:  # "Her back", but not "pulled back".
            return Chunk("body", self._take(), determiner, modifiers, possessors)
        elif word.body and not (opened or modifiers) and self._stands_as_a_verb():
            return Chunk("verb", self._take())
        elif word.role in NOUNS or self._is_name(self._index):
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
        return self._word(-1).role in ("pronoun", "auxiliary") or self._word(1).role in ("article", "possessive")

    def _heads_a_phrase(self, modifiers: list[Token], *, opened: bool) -> bool:
        """Whether an unlisted word is a noun here, and not a verb."""
        word = self._word()
        if modifiers:
            return not word.text.endswith(_PARTICIPLE_ENDINGS)
        follows_a_subject = self._word(-1).role in BEINGS or self._word(-1).role in ("pronoun", "relative", "auxiliary")
        return opened or not (word.looks_adjectival or follows_a_subject)

    def _modifiers(self, *, opened: bool, possessed: bool) -> list[Token]:
        start = self._index
        while (
            self._modifies(self._index)
            or (self._index > start and self._joins_modifiers(self._index))
            or self._is_unlisted_modifier(opened=opened or self._index > start, possessed=possessed)
        ):
            self._index += 1
        return self._tokens[start : self._index]

    def _modifies(self, index: int) -> bool:
        """Whether the token is a listed modifier, or an adverb that belongs to one."""
        word, following = self._tokens[index].word, self._tokens[index + 1].word
        if word.quality is None:
            grades = word.role == "degree" or (word.role == "adverb" and word.text.endswith("ly"))
            return grades and (following.quality is not None or (following.looks_adjectival and "-" in following.text))
        if word.role == "adjective":
            return not self._is_name(index)
        # A word with a second class, like "blonde", "chestnut" or "only", modifies only when more follows.
        if word.role not in NOUNS:
            return following.quality is not None or following.role == "body" or word.quality != "ignored"
        if following.role in JOINERS:
            return word.role != "body" and self._tokens[index + 2].word.quality is not None
        if word.role == "body" and following.role == "unknown":
            return not following.text.endswith(("ed", "s"))
        return following.role in NOUNS or following.quality is not None

    def _joins_modifiers(self, index: int) -> bool:
        if self._tokens[index].word.role not in JOINERS:
            return False
        after = index + 1 + (self._tokens[index + 1].word.role == "and")
        word, following = self._tokens[after].word, self._tokens[after + 1].word
        if self._tokens[index - 1].word.role == "unknown" and not self._tokens[index - 1].word.looks_adjectival:
            return False
        if not word.looks_adjectival:
            return self._modifies(after) or word.quality == "colour"
        if word.text.endswith(_PARTICIPLE_ENDINGS):
            return following.role == "body" or following.quality is not None or "-" in word.text
        return True

    def _is_unlisted_modifier(self, *, opened: bool, possessed: bool) -> bool:
        """The open-class rule: a new word's place and ending can show it to be a modifier."""
        word, before, following = self._word(), self._word(-1), self._word(1)
        if word.role != "unknown" or (not opened and self._is_name(self._index)):
            return False
        leads_on = following.role in NOUNS or self._modifies(self._index + 1)
        leads_on = leads_on or (word.looks_adjectival and following.role == "unknown" and self._word(2).role == "body")
        if not word.looks_adjectival:
            is_placed = opened or (before.role in ("with", "have", "break") and not self._word(1).text.endswith("ing"))
            return is_placed and not word.plural and (following.role in NOUNS or (possessed and leads_on))
        is_participle = word.text.endswith(_PARTICIPLE_ENDINGS) and "-" not in word.text
        if opened:
            goes_on = following.role in JOINERS and self._joins_modifiers(self._index + 1)
            return leads_on or goes_on or (before.role in JOINERS and not is_participle)
        if is_participle:
            return leads_on and word.text.endswith("ed") and before.role in ("with", "preposition", "comma", "break")
        return leads_on or before.role == "be"

    def _is_name(self, index: int) -> bool:
        token, following = self._tokens[index], self._tokens[index + 1]
        if not token.capitalised or following.word.role == "body":
            return False
        word, after = token.word, following.word
        opens = self._tokens[index - 1].word.role == "break"
        is_subject = after.text in ("has", "had", "is", "was", "'s")
        if word.role != "unknown":  # "Amber", "Rose", "Will" and "Bob" are words as well.
            is_spare = word.role in ("adjective", "verb", "auxiliary") or word.text in ("bob", "kitty", "colt")
            return is_spare and (is_subject or not (opens or after.role == "person"))
        if not opens or is_subject:
            return True
        # Any word that opens a sentence has a capital, so there a name must be followed as a subject would be.
        acts = after.role in _AFTER_A_SUBJECT or after.text.endswith(("ed", "s")) or following.capitalised
        return acts and not word.text.endswith(("ing", "ly"))

    def _noun_phrase(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        """Read a run of nouns, of which the last is the head: "hair dryer", "baby elephant", "Mrs. Fox"."""
        role = "name" if self._is_name(self._index) else self._word().role
        head = self._take()
        # "Her hair brushes" and "a hairy chest washes" end at the body word.
        may_be_plural = not possessors and (determiner is None or determiner.word.role != "article")
        while next_role := self._continued_role(role, head.word, may_be_plural=may_be_plural):
            modifiers.append(head)
            head, role = self._take(), next_role
        if role == "name" and determiner and not any(token.word.role in ("person", "title") for token in modifiers):
            role = "thing"
        return Chunk("person" if role == "title" else role, head, determiner, modifiers, possessors)

    def _continued_role(self, role: Role, head: Word, *, may_be_plural: bool) -> Role | None:
        """The phrase's new role, if the next token is part of it."""
        token = self._tokens[self._index]
        word = token.word
        if token.capitalised and word.role in _CONTENT and role in ("title", "name", "person"):
            return (
                "animal" if word.role == "animal" and role == "name" and self._word(-2).role in _DETERMINERS else "name"
            )
        if word.role not in NOUNS or word.role == "partitive" or head.plural or role == "name":
            return None
        if word.role == "body":
            # After a noun, "faces" and "waves" are verbs.
            is_noun = word.body is not None and (word.body.reach != "ambiguous" or word.uncountable)
            is_noun = is_noun and word.text not in ("faces", "heads")
            return "body" if is_noun and role != "person" and self._word(1).role not in _DETERMINERS else None
        may_be_a_verb = word.plural and (not may_be_plural or role == "person" or self._word(1).role in _DETERMINERS)
        return None if may_be_a_verb or (role == "person" and word.text.endswith("ing")) else word.role
