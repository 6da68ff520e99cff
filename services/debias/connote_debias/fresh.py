"""A reply store for a run that must not reuse the replies of earlier runs."""

import json

from connote_core.clients.llm.replies import ReplyStore


class FreshReplies:
    """Finds only the replies that were put under `run_id`, so a job that moves to another worker still resumes.

    Each takes the place of the stored one, so later runs reuse the new reply and not the old.
    """

    def __init__(self, store: ReplyStore, run_id: str) -> None:
        self._store = store
        self._run_id = run_id

    async def get(self, key: str) -> str | None:
        reply = await self._store.get(key)
        return reply if reply and json.loads(reply).get("run") == self._run_id else None

    async def put(self, key: str, reply: str) -> None:
        await self._store.put(key, json.dumps(json.loads(reply) | {"run": self._run_id}))
