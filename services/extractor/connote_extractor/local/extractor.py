"""Runs the grammar over the sentences that are worth reading."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from connote_core.types import Mention
from connote_extractor.local.chunker import chunk
from connote_extractor.local.chunks import Chunks
from connote_extractor.local.discourse import Discourse, Referent
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.owners import Owners
from connote_extractor.local.phrases import LONGEST_PHRASE, Find
from connote_extractor.local.references import References
from connote_extractor.local.sentences import find_in_sentence, is_promising
from connote_extractor.local.tokens import Sentence, split_sentences, tokenise
from connote_extractor.local.vocabulary import load_vocabulary
from connote_extractor.local.writing import without_writing

_LONGEST_GAP = 6
_CONTEXT_SENTENCES = 2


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
        finds = [find for find in self._finds(without_writing(text)) if len(find.phrase) <= LONGEST_PHRASE]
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
        unread: list[Sentence] = []
        follows_a_find = False
        for sentence in split_sentences(text, self._lexicon):
            if _has_trigger(sentence) and is_promising(chunks := self._chunk(text, sentence)):
                self._catch_up(text, unread, discourse)
                finds = list(find_in_sentence(chunks, Owners(chunks, discourse), self._lexicon))
                follows_a_find = bool(finds)
                yield from finds
            elif follows_a_find and _refers(sentence):
                unread.append(sentence)
                self._catch_up(text, unread, discourse)
                follows_a_find = False
            elif unread and not _refers(unread[-1]):
                unread[-1] = sentence  # Scenery matters only right before a "they".
            else:
                unread.append(sentence)
                del unread[: -_LONGEST_GAP - 1]

    def _catch_up(self, text: str, unread: list[Sentence], discourse: Discourse) -> None:
        if len(unread) > _LONGEST_GAP:
            # Anyone may have come in meanwhile, so start afresh instead of reading it all.
            discourse.forget()
            del unread[:-_CONTEXT_SENTENCES]
        for sentence in unread:
            self._read(text, sentence, discourse)
        unread.clear()

    def _read(self, text: str, sentence: Sentence, discourse: Discourse) -> None:
        """Tell the discourse whom a sentence mentions."""
        chunks = self._chunk(text, sentence)
        references = References(chunks, discourse)
        for index in range(len(chunks)):
            references.read(index)

    def _chunk(self, text: str, sentence: Sentence) -> Chunks:
        return chunk(tokenise(text, sentence, self._lexicon))


def _has_trigger(sentence: Sentence) -> bool:
    return any(word.is_trigger for word in sentence.words)


def _refers(sentence: Sentence) -> bool:
    return any(word.refers for word in sentence.words)
