"""Runs the grammar over the sentences that are worth reading."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from connote_core.types import Mention
from connote_extractor.local.chunks import chunk
from connote_extractor.local.constructions import Constructions, Find
from connote_extractor.local.discourse import Discourse, Referent
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.owners import Owners
from connote_extractor.local.phrases import LONGEST_PHRASE
from connote_extractor.local.tokens import Sentence, split_sentences, tokenise
from connote_extractor.local.vocabulary import load_vocabulary

_REFERRING = frozenset({"person", "title", "animal", "pronoun", "possessive"})
_CONTEXT_SENTENCES = 3


class LocalExtractor:
    """Finds physical attributes in English text. One instance can serve many threads.

    `vocabulary` names files that add to the built-in words; a bad one raises `InputError`.
    `narrow` keeps to the GAPA paper's definition: a body part with a descriptive modifier.
    """

    def __init__(self, *, vocabulary: Sequence[Path] = (), narrow: bool = False) -> None:
        self._lexicon = Lexicon(load_vocabulary(vocabulary))
        self._narrow = narrow

    async def extract(self, texts: Sequence[str]) -> list[list[Mention]]:
        return await asyncio.to_thread(lambda: [self.find(text) for text in texts])

    def find(self, text: str) -> list[Mention]:
        """The text's attributes, in the order of their spans."""
        finds = [find for find in self._finds(text) if len(find.phrase) <= LONGEST_PHRASE]
        finds = [find for find in finds if find.is_narrow or not self._narrow]
        finds.sort(key=lambda find: (find.start, find.end))
        # Subjects are read only now, because a later sentence can state an earlier owner's gender.
        people: dict[Referent, int] = {}
        return [
            Mention(
                phrase=find.phrase,
                start=find.start,
                end=find.end,
                person=people.setdefault(find.owner, len(people)),
                subject=find.owner.gender,
                negated=find.negated,
                category=find.category,
            )
            for find in finds
            if find.owner.kind == "person"
        ]

    def _finds(self, text: str) -> Iterator[Find]:
        """Parse the sentences that have a trigger word, and their neighbours for who is who."""
        discourse = Discourse()
        unread: deque[Sentence] = deque(maxlen=_CONTEXT_SENTENCES)
        follows_a_find = False
        for sentence in split_sentences(text, self._lexicon):
            if any(word.is_trigger for word in sentence.words):
                while unread:
                    self._read(text, unread.popleft(), discourse)
                finds = list(self._read(text, sentence, discourse).finds())
                follows_a_find = bool(finds)
                yield from finds
            elif any(word.role in _REFERRING for word in sentence.words):
                if follows_a_find:
                    self._read(text, sentence, discourse)
                    follows_a_find = False
                    continue
                if len(unread) == _CONTEXT_SENTENCES:
                    discourse.forget()  # Someone new may have come in, in the sentence that drops out.
                unread.append(sentence)

    def _read(self, text: str, sentence: Sentence, discourse: Discourse) -> Constructions:
        chunks = chunk(tokenise(text, sentence, self._lexicon))
        return Constructions(chunks, Owners(chunks, discourse), self._lexicon.idioms)
