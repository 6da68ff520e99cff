"""Groups a sentence's tokens into noun phrases, adjective phrases and single words."""

from collections.abc import Sequence
from dataclasses import dataclass

from connote_extractor.local.lexicon import Role, Word
from connote_extractor.local.tokens import Token

NOUNS = frozenset({"body", "person", "title", "name", "animal", "clothing", "thing", "partitive"})
_DETERMINERS = frozenset({"article", "determiner", "possessive"})
_CONTENT = NOUNS | {"adjective", "unknown"}
_MOST_POSSESSORS = 3
_END = Token(Word("", "break"), 0, 0, False)


@dataclass(slots=True, eq=False)
class Chunk:
    role: Role
    head: Token
    determiner: Token | None = None
    modifiers: Sequence[Token] = ()
    """All that stands between determiner and noun. An adjective phrase has its head here too."""
    possessors: Sequence["Chunk"] = ()
    """For "her son's hair", "her" and then "son"."""

    @property
    def text(self) -> str:
        return self.head.word.text

    @property
    def article(self) -> str:
        return self.determiner.word.text if self.determiner else ""


EDGE = Chunk("break", _END)
"""Stands for whatever lies beyond either end of a sentence."""


class Chunks(list[Chunk]):
    """A sentence, with the look-around that the grammar's rules share."""

    def at(self, index: int) -> Chunk:
        return self[index] if 0 <= index < len(self) else EDGE

    def skip(self, index: int, roles: frozenset[str], step: int = 1) -> int:
        """The first index from `index` on whose role is not in `roles`. It gives up soon, to keep time linear."""
        for _ in range(8):
            if self.at(index).role not in roles:
                break
            index += step
        return index


def chunk(tokens: list[Token]) -> Chunks:
    return _Chunker(tokens).run()


class _Chunker:
    def __init__(self, tokens: list[Token]) -> None:
        self._count = len(tokens)
        self._tokens = [*tokens, _END, _END, _END]
        self._index = 0

    def run(self) -> Chunks:
        chunks = Chunks()
        while self._index < self._count:
            token = self._tokens[self._index]
            role = token.word.role
            if role in _CONTENT or role in _DETERMINERS or self._modifies(self._index):
                chunks.append(self._phrase())
            else:
                chunks.append(Chunk(role, token))
                self._index += 1
        return chunks

    def _word(self, offset: int = 0) -> Word:
        return self._tokens[self._index + offset].word

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _phrase(self) -> Chunk:
        phrase = self._simple_phrase(())
        while phrase.role in NOUNS:
            if self._word().role == "genitive" and (self._word(1).role in _CONTENT or self._modifies(self._index + 1)):
                self._take()
                phrase = self._simple_phrase([*phrase.possessors, phrase][-_MOST_POSSESSORS:])
            elif self._measures_a_body_part(phrase):
                self._take()
                measure, phrase = phrase, self._simple_phrase(phrase.possessors)
                if measure.article == "no":
                    phrase.determiner = measure.determiner
            else:
                break
        return phrase

    def _measures_a_body_part(self, phrase: Chunk) -> bool:
        """In "a mop of red hair" the first noun only measures the second."""
        is_measure = phrase.role == "partitive" or phrase.text == "head"
        if not is_measure or self._word().text != "of":
            return False
        after = self._index + 1
        for _ in range(8):
            if not (self._modifies(after) or self._joins_modifiers(after) or self._tokens[after].word.looks_adjectival):
                break
            after += 1
        return self._tokens[after].word.role == "body"

    def _simple_phrase(self, possessors: Sequence[Chunk]) -> Chunk:
        determiner = None
        while self._word().role in _DETERMINERS:
            token = self._take()
            if token.word.role == "possessive":
                possessors = [Chunk("pronoun", token)]
            if determiner is None or token.word.role == "possessive":
                determiner = token
        modifiers = self._modifiers(opened=bool(determiner or possessors), possessed=bool(possessors))
        if self._word().role in NOUNS or self._is_name(self._index):
            return self._noun_phrase(determiner, modifiers, possessors)
        if self._word().role == "unknown" and self._heads_a_phrase(determiner, modifiers):
            return Chunk("thing", self._take(), determiner, modifiers, possessors)
        if modifiers:
            last = modifiers[-1]
            is_adjective = last.word.role != "unknown" and not possessors
            return Chunk("adjective" if is_adjective else "thing", last, determiner, modifiers, possessors)
        if determiner is None:
            token = self._take()
            return Chunk(token.word.role, token, possessors=possessors)
        last = self._tokens[self._index - 1]
        return Chunk("pronoun" if last.word.role == "possessive" else "determiner", last)

    def _heads_a_phrase(self, determiner: Token | None, modifiers: list[Token]) -> bool:
        """Whether an unlisted word is a noun here, and not a verb."""
        if modifiers:
            return not self._word().text.endswith(("ed", "ing"))
        return determiner is not None or not self._word().looks_adjectival

    def _modifiers(self, *, opened: bool, possessed: bool) -> list[Token]:
        start = self._index
        while (
            self._modifies(self._index)
            or (self._index > start and self._joins_modifiers(self._index))
            or self._unlisted_modifier(opened=opened or self._index > start, possessed=possessed)
        ):
            self._index += 1
        return self._tokens[start : self._index]

    def _modifies(self, index: int) -> bool:
        """Whether the token is a listed modifier, or an adverb that belongs to one."""
        word, following = self._tokens[index].word, self._tokens[index + 1].word
        if word.role in ("degree", "adverb") and word.quality is None:
            grades = word.role == "degree" or word.text.endswith("ly")
            return grades and following.quality is not None
        if word.quality is None or word.role == "adjective":
            return word.quality is not None and not self._is_name(index)
        # A word that is also a noun, like "blonde" or "chestnut", modifies only when more follows.
        if following.role in ("comma", "and"):
            return word.role != "body" and self._tokens[index + 2].word.quality is not None
        return following.role in NOUNS or following.quality is not None or word.role not in ("person", "body")

    def _joins_modifiers(self, index: int) -> bool:
        if self._tokens[index].word.role not in ("comma", "and"):
            return False
        after = index + 1 + (self._tokens[index + 1].word.role == "and")
        word, following = self._tokens[after].word, self._tokens[after + 1].word
        return self._modifies(after) or (
            word.looks_adjectival and (following.role == "body" or bool(following.quality))
        )

    def _unlisted_modifier(self, *, opened: bool, possessed: bool) -> bool:
        """The open-class rule: inside a noun phrase, a new word's place and ending can show it to be a modifier."""
        token = self._tokens[self._index]
        if token.word.role != "unknown":
            return False
        after = self._index + 1
        following = self._tokens[after].word
        leads_on = following.role in NOUNS or self._modifies(after)
        if token.word.looks_adjectival:
            if not opened:
                return leads_on and not token.word.text.endswith(("ed", "ing")) and not token.capitalised
            return leads_on or (following.role == "comma" and self._joins_modifiers(after))
        return opened and not token.word.plural and (following.role in NOUNS or (possessed and leads_on))

    def _is_name(self, index: int) -> bool:
        token, following = self._tokens[index], self._tokens[index + 1].word
        if not token.capitalised or token.word.role not in ("unknown", "adjective"):
            return False
        if token.word.role == "adjective":
            return index > 0 and following.role in ("genitive", "have", "be")
        if index > 0 and self._tokens[index - 1].word.role != "break":
            return True
        # Any word that opens a sentence has a capital, so there a name must also act as a subject.
        acts = following.role in ("have", "be", "genitive", "auxiliary", "verb", "comma", "and", "adverb")
        acts = acts or following.text.endswith(("ed", "s")) or self._tokens[index + 1].capitalised
        return acts and not token.word.text.endswith(("ing", "ed"))

    def _noun_phrase(self, determiner: Token | None, modifiers: list[Token], possessors: Sequence[Chunk]) -> Chunk:
        """Read a run of nouns, of which the last is the head: "hair dryer", "baby elephant", "Mrs. Fox"."""
        named = self._is_name(self._index)
        head = self._take()
        role: Role = "name" if named else head.word.role
        while next_role := self._continues(role, head):
            modifiers.append(head)
            head, role = self._take(), next_role
        if role == "name" and determiner and not any(token.word.role in ("person", "title") for token in modifiers):
            role = "thing"
        return Chunk("person" if role == "title" else role, head, determiner, modifiers, possessors)

    def _continues(self, role: Role, head: Token) -> Role | None:
        """The phrase's new role if the next token is part of it."""
        token = self._tokens[self._index]
        word = token.word
        if token.capitalised and word.role in _CONTENT and role in ("title", "name", "person"):
            return word.role if word.role == "animal" and role == "name" else "name"
        if word.role not in NOUNS or head.word.plural:
            return None
        if word.role == "body":
            # After a noun, "faces" and "waves" are verbs.
            is_compound = role == "body" and word.body is not None and word.body.reach != "ambiguous"
            return "body" if is_compound or (role in ("animal", "thing") and not word.plural) else None
        if role in ("person", "name") and word.role not in ("person", "animal"):
            return None if word.plural or role == "name" else word.role
        return word.role
