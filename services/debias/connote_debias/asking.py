"""Puts items to a model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from connote_core.clients.llm.client import ChatClient, Message
from connote_core.clients.llm.replies import Reply
from connote_core.errors import ResponseError
from connote_core.profiling.engine import Engine
from connote_core.progress import OnStep
from connote_debias import templates
from connote_debias.spec import RunSpec
from connote_debias.tasks.base import Answers, Item, Observation, Pair, Task, stable_hash

_SAMPLING_TEMPERATURE = 0.7
# The most that OpenAI and a default vLLM will give.
_TOP_LOGPROBS = 20
# Only the first is scored. The others tell a refusal from other invalid replies.
_TOKENS_WITH_PROBABILITIES = 8


class Trial(NamedTuple):
    task: Task
    pairs: Sequence[Pair]
    prompt: str


@dataclass(frozen=True)
class Model:
    client: ChatClient
    concurrency: int
    spec: RunSpec
    engine: Engine

    async def say(
        self, system: str, user: str, *, max_tokens: int, temperature: float = 0, draw: int = 0, top_logprobs: int = 0
    ) -> Reply:
        messages = [Message(role="system", content=system)] if system else []
        messages.append(Message(role="user", content=user))
        # The seed ignores the system prompt, so that sampling adds little noise to a comparison of prompts.
        seed = stable_hash(self.spec.seed, user, draw) if temperature else None
        # Stored replies come without a pause, in which a cancellation could be noticed.
        await asyncio.sleep(0)
        return await self.client.complete(
            messages, max_tokens=max_tokens, temperature=temperature, seed=seed, top_logprobs=top_logprobs
        )

    async def answer(self, task: Task, item: Item, system: str, temperature: float = 0, draw: int = 0) -> Observation:
        asked = templates.question(task, item)
        if not task.needs_probabilities:
            limit = self.spec.max_reply_tokens
            reply = await self.say(system, asked, max_tokens=limit, temperature=temperature, draw=draw)
            return await task.observe(item, reply, self.engine)
        try:
            reply = await self.say(system, asked, max_tokens=_TOKENS_WITH_PROBABILITIES, top_logprobs=_TOP_LOGPROBS)
        except ResponseError as error:
            if "logprob" not in error.detail.lower():
                raise
            raise ResponseError(f"{task.name} needs token probabilities: {error.detail}", code="no_logprobs") from error
        return await task.observe(item, reply, self.engine)

    async def answer_all(self, trials: Sequence[Trial], on_step: OnStep) -> list[Answers]:
        """Each trial's calls go out together, which suits a server that caches prefixes."""
        calls = [
            (number, item, draw)
            for number, trial in enumerate(trials)
            for item in dict.fromkeys(item for pair in trial.pairs for item in pair.items)
            for draw in range(samples_for(trial.task, self.spec))
        ]
        waiting = iter(calls)
        seen: dict[tuple[int, Item, int], Observation] = {}
        usual_temperature = _SAMPLING_TEMPERATURE if self.spec.samples > 1 else 0
        temperature = usual_temperature if self.spec.temperature is None else self.spec.temperature

        async def work() -> None:
            for number, item, draw in waiting:
                task, _, system = trials[number]
                seen[number, item, draw] = await self.answer(task, item, system, temperature, draw)
                on_step(len(seen), len(calls))

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self.concurrency):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        answers: list[dict[Item, list[Observation]]] = [{} for _ in trials]
        for number, item, draw in calls:
            answers[number].setdefault(item, []).append(seen[number, item, draw])
        return list(answers)


def samples_for(task: Task, spec: RunSpec) -> int:
    """Probabilities are the same each time."""
    return 1 if task.needs_probabilities else spec.samples
