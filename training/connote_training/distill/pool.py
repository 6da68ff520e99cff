"""Makes unlabelled phrases for the teachers to rate, so that the student sees far more than the lexicon."""

import random
import string
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from connote_core.errors import InputError
from connote_predictor.normalise import normalise

_LINKING_WORDS = frozenset({"a", "an", "and", "as", "at", "in", "like", "no", "of", "on", "that", "the", "to", "with"})
_ATTEMPTS_A_PHRASE = 20


class PhraseMaker:
    def __init__(
        self,
        attributes: Sequence[str],
        others: Sequence[str],
        words: Sequence[str],
        neighbours: Mapping[str, Sequence[str]],
        seed: int,
    ) -> None:
        self._random = random.Random(seed)
        self._attributes = attributes
        self._others = others
        self._neighbours = neighbours
        used = {word for phrase in attributes for word in phrase.split()}
        self._unrelated_words = [word for word in words if word not in used] or words
        simple = [phrase for phrase in attributes if " " in phrase and _LINKING_WORDS.isdisjoint(phrase.split())]
        self._pairs = [(modifier, noun) for modifier, _, noun in (phrase.rpartition(" ") for phrase in simple)]
        if not self._pairs:
            raise InputError("the lexicon needs some phrases of a modifier and a noun, to make others from")
        self._modifiers_of, self._nouns_of = defaultdict(list), defaultdict(list)
        for modifier, noun in self._pairs:
            self._modifiers_of[noun].append(modifier)
            self._nouns_of[modifier].append(noun)

    def pool(self, size: int, excluded: Collection[str]) -> list[str]:
        """Up to `size` different phrases; fewer when a small lexicon cannot give that many."""
        shares = {
            self._by_analogy: 40,
            self._stacked: 16,
            self._mismatched: 4,
            self._reworded_attribute: 22,
            self._with_any_modifier: 4,
            self._joined: 2,
            self._reworded_other: 6,
            self._nonsense: 6,
        }
        made: dict[str, None] = {}
        for make in self._random.choices(list(shares), list(shares.values()), k=size * _ATTEMPTS_A_PHRASE):
            if (phrase := normalise(make())) and phrase not in excluded:
                made[phrase] = None
            if len(made) == size:
                break
        return list(made)

    def nonsense(self, count: int) -> list[str]:
        """Phrases that can be taken to be out of domain without asking anyone."""
        return [normalise(self._nonsense()) for _ in range(count)]

    def _by_analogy(self) -> str:
        """Brows and hair are both "thick", and hair is "wiry": so, "wiry brows"."""
        modifier, noun = self._random.choice(self._pairs)
        like_noun = self._random.choice(self._nouns_of[modifier])
        return f"{self._random.choice(self._modifiers_of[like_noun])} {noun}"

    def _stacked(self) -> str:
        modifier, noun = self._random.choice(self._pairs)
        return f"{self._random.choice(self._modifiers_of[noun])} {modifier} {noun}"

    def _mismatched(self) -> str:
        return f"{self._random.choice(self._pairs)[0]} {self._random.choice(self._pairs)[1]}"

    def _with_any_modifier(self) -> str:
        return f"{self._random.choice(self._unrelated_words)} {self._random.choice(self._pairs)[1]}"

    def _joined(self) -> str:
        link = self._random.choice([" and ", " with "])
        return link.join(self._random.choices(self._attributes, k=self._random.choice([2, 2, 2, 3, 5])))

    def _reworded_attribute(self) -> str:
        return self._reworded(self._random.choice(self._attributes))

    def _reworded_other(self) -> str:
        return self._reworded(self._random.choice(self._others))

    def _reworded(self, phrase: str) -> str:
        words = phrase.split()
        position = self._random.randrange(len(words))
        words[position] = self._random.choice(self._neighbours.get(words[position]) or [words[position]])
        return " ".join(words)

    def _nonsense(self) -> str:
        kind = self._random.random()
        if kind < 0.2:
            lengths = self._random.choices(range(2, 7), k=self._random.randint(1, 3))
            return " ".join("".join(self._random.choices(string.ascii_lowercase, k=length)) for length in lengths)
        if kind < 0.6:
            return " ".join(self._random.choices(self._unrelated_words, k=self._random.randint(1, 2)))
        return f"{self._random.choice(self._pairs)[0]} {self._random.choice(self._unrelated_words)}"
