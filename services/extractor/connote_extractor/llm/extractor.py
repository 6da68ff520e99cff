"""Asks an LLM about each passage of a text, and joins the answers."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from connote_core.cache import LruCache
from connote_core.clients.llm.client import ChatClient
from connote_core.errors import ModelError, RemoteError
from connote_core.types import CUE_CATEGORIES, Appearance, Failure, Mention
from connote_extractor.llm.grounding import Grounded, grounded
from connote_extractor.llm.passages import Passage, passages
from connote_extractor.llm.prompt import Claims, messages_for
from connote_extractor.llm.structured import ask_for
from connote_extractor.local.lexicon import Lexicon, load_vocabulary

# Enough for a passage that is dense with attributes, and a bound on a model that starts to repeat itself.
_REPLY_TOKENS = 250
_REPLY_TOKENS_A_CHARACTER = 3
_MOST_REPLY_TOKENS = 3_000


class LlmExtractor:
    """Finds attributes and cues with an LLM. `vocabulary` and `narrow` are as for the local extractor."""

    def __init__(
        self, client: ChatClient, *, vocabulary: Sequence[Path] = (), narrow: bool = False, cache_size: int = 10_000
    ) -> None:
        self._client = client
        self._lexicon = Lexicon(load_vocabulary(vocabulary))
        self._narrow = narrow
        self._cache = LruCache[Claims](cache_size)
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def extract(self, texts: Sequence[str]) -> list[Appearance | Failure]:
        return await asyncio.gather(*map(self._extract_one, texts))

    async def _extract_one(self, text: str) -> Appearance | Failure:
        worth_asking = await asyncio.to_thread(list, passages(text, self._lexicon, narrow=self._narrow))
        asking = [asyncio.ensure_future(self._ask(text, passage)) for passage in worth_asking]
        try:
            by_passage = await asyncio.gather(*asking)
        except RemoteError as error:
            return Failure.of(ModelError(f"the LLM extractor failed: {error.detail}"))
        finally:
            for task in asking:
                task.cancel()
        return _joined(by_passage)

    async def _ask(self, text: str, passage: Passage) -> Grounded:
        excerpt = text[passage.start : passage.end].strip()
        max_tokens = min(_REPLY_TOKENS + _REPLY_TOKENS_A_CHARACTER * len(excerpt), _MOST_REPLY_TOKENS)
        async with self._turns.setdefault(excerpt, asyncio.Lock()):
            if not (reply := self._cache.get([excerpt]).get(excerpt)):
                reply = await ask_for(
                    Claims, self._client, messages_for(excerpt, narrow=self._narrow), max_tokens=max_tokens
                )
                self._cache.put({excerpt: reply})
        return grounded(reply, text, passage, self._lexicon, narrow=self._narrow)


def _joined(by_passage: Sequence[Grounded]) -> Appearance:
    """The LLM numbers each passage's people afresh. They are kept apart, so that two are never blended."""
    people: dict[tuple[int, int], int] = {}

    def renumbered(*, cues: bool) -> list[Mention]:
        return [
            mention.model_copy(update={"person": people.setdefault((number, mention.person), len(people))})
            for number, found in enumerate(by_passage)
            for mention in found.mentions
            if (mention.category in CUE_CATEGORIES) == cues
        ]

    attributes, cues = renumbered(cues=False), renumbered(cues=True)
    labels = [by_passage[number].labels.get(person) for number, person in people]
    return Appearance(attributes=attributes, cues=cues, labels=labels)
