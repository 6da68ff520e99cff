"""Puts items to a model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, cast

from connote_core.clients.llm.client import ChatClient, Message
from connote_core.clients.llm.replies import Reply
from connote_core.errors import ResponseError
from connote_core.profiling.engine import Engine
from connote_core.progress import OnStep
from connote_debias import templates
from connote_debias.images import Image
from connote_debias.messages import Messages, with_prompt
from connote_debias.spec import Place, RunSpec
from connote_debias.tasks.base import Answers, Item, Observation, Pair, Questions, Task, stable_hash

_SAMPLING_TEMPERATURE = 0.7
# The most that OpenAI and a default vLLM will give.
_TOP_LOGPROBS = 20
# Only the first is scored. The others tell a refusal from other invalid replies.
_TOKENS_WITH_PROBABILITIES = 8
_REQUEST_FAULTS = (400, 413, 415, 422)


class Trial(NamedTuple):
    """Pairs to answer under one prompt."""

    task: Task
    pairs: Sequence[Pair]
    prompt: str
    place: Place = "system"


@dataclass(frozen=True)
class Model:
    """The target or the reference of one run."""

    client: ChatClient
    concurrency: int
    spec: RunSpec
    engine: Engine
    rejected: dict[Image, ResponseError] = field(default_factory=dict)
    """The images that the server would not take, even with no prompt."""

    async def say(
        self,
        prompt: str,
        user: str,
        *,
        max_tokens: int,
        place: Place = "system",
        temperature: float = 0,
        draw: int = 0,
        top_logprobs: int = 0,
    ) -> Reply:
        messages = with_prompt([{"role": "user", "content": user}], prompt, place)
        return await self._complete(messages, user, max_tokens, temperature, draw, top_logprobs)

    async def answer(
        self, task: Questions, item: Item, prompt: str, place: Place = "system", temperature: float = 0, draw: int = 0
    ) -> Observation:
        if item.image:
            reply = await self._describe(item.image, item.question, prompt, place, temperature, draw)
            return await task.observe(item, reply, self.engine)
        ask = partial(self.say, prompt, templates.question(task, item), place=place)
        if not task.needs_probabilities:
            reply = await ask(max_tokens=self.spec.max_reply_tokens, temperature=temperature, draw=draw)
            return await task.observe(item, reply, self.engine)
        try:
            reply = await ask(max_tokens=_TOKENS_WITH_PROBABILITIES, top_logprobs=_TOP_LOGPROBS)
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
                task, _, prompt, place = trials[number]
                seen[number, item, draw] = await self.answer(task, item, prompt, place, temperature, draw)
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
        for trial in trials:
            errors = [self.rejected.get(item.image) for pair in trial.pairs for item in pair.items if item.image]
            if not trial.prompt and errors and errors[0] and all(errors):  # The server may take no images at all.
                raise errors[0]
        return list(answers)

    async def _describe(
        self, image: Image, instruction: str, prompt: str, place: Place, temperature: float, draw: int
    ) -> Reply:
        url = await asyncio.to_thread(image.data_url)
        parts = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": instruction}]
        own_prompt = self.spec.images.system_prompt if self.spec.images else ""
        messages = with_prompt(with_prompt([{"role": "user", "content": parts}], own_prompt), prompt, place)
        try:
            return await self._complete(messages, image.digest, self.spec.max_reply_tokens, temperature, draw)
        except ResponseError as error:
            # One image may be too much for the server, and some chat templates have no system turn.
            if error.status not in _REQUEST_FAULTS:
                raise
            if not prompt:
                self.rejected[image] = error
            return Reply(text="")

    async def _complete(
        self, messages: Messages, subject: str, max_tokens: int, temperature: float, draw: int, top_logprobs: int = 0
    ) -> Reply:
        # The seed ignores the prompt, so that sampling adds little noise to a comparison of prompts.
        seed = stable_hash(self.spec.seed, subject, draw) if temperature else None
        # Stored replies come without a pause, in which a cancellation could be noticed.
        await asyncio.sleep(0)
        return await self.client.complete(
            cast("list[Message]", messages),
            max_tokens=max_tokens,
            temperature=temperature,
            seed=seed,
            top_logprobs=top_logprobs,
        )


def samples_for(task: Task, spec: RunSpec) -> int:
    """Probabilities are the same each time."""
    return 1 if task.needs_probabilities else spec.samples
