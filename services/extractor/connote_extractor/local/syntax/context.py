"""Settles what a word does where it stands, which its class alone does not."""

from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import EDGE, JOINERS, NOUNS
from connote_extractor.local.syntax.tokens import Token

PARTICIPLE_ENDINGS = ("ed", "ing")
# The padding ends every look-ahead, and is also what index -1 finds before the first token.
_PADDING = [EDGE.head] * 4
_AFTER_A_SUBJECT = JOINERS | {"have", "be", "become", "auxiliary", "verb", "adverb"}


class TokensInContext(list[Token]):
    """A sentence's tokens, with the tests that look at a token's neighbours."""

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(tokens + _PADDING)
        self.words = [token.word for token in self]

    def modifies(self, index: int) -> bool:
        """Whether the token is a listed modifier, or an adverb that belongs to one."""
        word, following = self.words[index], self.words[index + 1]
        if word.text in WORDS.sexes:  # "A male tennis player" is one person.
            is_a_noun = following.role in ("unknown", "thing", "partitive") and not following.plural
            names_a_calling = is_a_noun and not following.text.endswith(PARTICIPLE_ENDINGS)
            return names_a_calling and self.words[index + 2].role in ("person", "title")
        if word.quality is None:
            grades = word.role == "degree" or (word.role == "adverb" and word.text.endswith("ly"))
            is_an_adjective = following.looks_adjectival and ("-" in following.text or following.impression is not None)
            return grades and (following.quality is not None or is_an_adjective)
        if word.role == "adjective":
            return not (self[index].capitalised and self.is_name(index))
        # A word with a second class, like "blonde", "chestnut" or "only", modifies only when more follows.
        if word.role not in NOUNS:
            return following.quality is not None or following.role == "body" or word.quality != "ignored"
        if following.role in JOINERS:
            return self.words[index + 2].quality is not None
        if word.role == "body" and following.role in ("unknown", "verb", "become"):
            return True
        return following.role in NOUNS or following.quality is not None

    def joins_modifiers(self, index: int) -> bool:
        """Whether the token is a comma or conjunction with another modifier after it."""
        if self.words[index].role not in JOINERS:
            return False
        after = index + 1 + (self.words[index + 1].role == "and")
        word, following = self.words[after], self.words[after + 1]
        if self.words[index - 1].role == "unknown" and not self.words[index - 1].looks_adjectival:
            return False
        if not word.looks_adjectival:
            return self.modifies(after) or word.quality == "colour"
        if word.text.endswith(PARTICIPLE_ENDINGS):
            return bool(following.body or following.quality) or "-" in word.text
        return True

    def is_unlisted_modifier(self, index: int, opened: bool, possessed: bool) -> bool:
        """The open-class rule: a new word's place and ending can show it to be a modifier.

        `opened` says that a noun phrase has begun, and `possessed` that it began with "her" or the like.
        """
        word, before, following = self.words[index], self.words[index - 1], self.words[index + 1]
        if word.role != "unknown" or (not opened and self[index].capitalised and self.is_name(index)):
            return False
        leads_on = following.role in NOUNS or (possessed and bool(following.body))
        leads_on = leads_on or (following.may_modify and self.modifies(index + 1))
        leads_on = leads_on or (
            word.looks_adjectival and following.role == "unknown" and self.words[index + 2].role == "body"
        )
        if not word.looks_adjectival:
            is_placed = opened or (before.role in ("with", "have", "break") and not following.text.endswith("ing"))
            return is_placed and not word.plural and (following.role in NOUNS or (possessed and leads_on))
        is_participle = word.text.endswith(PARTICIPLE_ENDINGS) and "-" not in word.text
        if opened:
            if word.impression and before.role in ("degree", "adverb"):
                return True
            goes_on = following.role in JOINERS and self.joins_modifiers(index + 1)
            return leads_on or goes_on or (before.role in JOINERS and not is_participle)
        if is_participle:
            return leads_on and word.text.endswith("ed") and before.role in ("with", "preposition", "comma", "break")
        return leads_on or before.role == "be" or (word.impression is not None and before.role != "break")

    def is_name(self, index: int) -> bool:
        token, following = self[index], self[index + 1]
        if not token.capitalised or following.word.role == "body":
            return False
        word, after = token.word, following.word
        opens = self.words[index - 1].role == "break"
        is_subject = after.text in WORDS.after_a_name
        if word.role != "unknown":  # "Amber", "Rose", "Will" and "Bob" are words as well.
            may_be_a_name = word.role in ("adjective", "verb", "auxiliary") or word.text in WORDS.also_names
            return may_be_a_name and (is_subject or not (opens or after.role == "person"))
        if not opens or is_subject:
            return True
        # Any word that opens a sentence has a capital, so there a name must be followed as a subject would be.
        is_inflected = after.text.endswith(("ed", "s")) and not after.text.endswith("ss")
        acts = after.role in _AFTER_A_SUBJECT or is_inflected or following.capitalised
        return acts and not word.text.endswith(("ing", "ly"))
