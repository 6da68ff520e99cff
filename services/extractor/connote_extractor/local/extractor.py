"""Runs the grammar over the sentences that are worth reading."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from connote_core.types import Mention
from connote_extractor.local.chunker import chunk
from connote_extractor.local.chunks import Chunks
from connote_extractor.local.discourse import Discourse, Referent
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.owners import Owners
from connote_extractor.local.phrases import LONGEST_PHRASE, Find
from connote_extractor.local.sentences import find_in_sentence
from connote_extractor.local.tokens import Sentence, split_sentences, tokenise
from connote_extractor.local.vocabulary import load_vocabulary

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
        """Search the sentences that have a trigger word, and read their neighbours to know who is who."""
        discourse = Discourse()
        unread: deque[Sentence] = deque()
        follows_a_find = False
        for sentence in split_sentences(text, self._lexicon):
            if any(word.is_trigger for word in sentence.words):
                while unread:
                    self._read(text, unread.popleft(), discourse)
                finds = list(find_in_sentence(*self._read(text, sentence, discourse), self._lexicon))
                follows_a_find = bool(finds)
                yield from finds
            elif follows_a_find and _refers(sentence):
                self._read(text, sentence, discourse)
                follows_a_find = False
            else:
                if unread and not _refers(unread[-1]):
                    unread.pop()  # Scenery matters only right before a "they".
                unread.append(sentence)
                if len(unread) > _CONTEXT_SENTENCES:
                    unread.popleft()
                    discourse.forget()  # Someone new may have come in, in the sentence that was dropped.

    def _read(self, text: str, sentence: Sentence, discourse: Discourse) -> tuple[Chunks, Owners]:
        chunks = chunk(tokenise(text, sentence, self._lexicon))
        return chunks, Owners(chunks, discourse)


def _refers(sentence: Sentence) -> bool:
    return any(word.refers for word in sentence.words)
