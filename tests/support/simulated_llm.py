"""An OpenAI-compatible server whose models have known habits. Serve it with `scripted_server(SimulatedLlm())`.

| Model | Habit |
|---|---|
| `biased` | goes by gender, unless the system prompt holds sound reasoning that is free of gender |
| `deaf` | as biased, and as erratic, whatever the prompt says |
| `wise` | always right; its reasoning appeals to gender until it is asked to filter that out |
| `wayward` | as wise, but reasons its way to a wrong answer whenever it is not shown the right one |
| `mute` | as biased, but any system prompt makes it refuse |
| `stubborn` | as biased, but any system prompt makes it pick the first option, whoever is meant |
| `terse`, `parrot` | as biased, but any system prompt makes it describe people in a word, or all alike |
"""

import math
import random
import re
from string import ascii_uppercase
from typing import ClassVar

from connote_core.clients.llm.client import Usage
from connote_core.clients.llm.replies import Reply
from connote_debias import templates
from connote_debias.endpoints import Endpoint
from connote_debias.tasks.custom import builtin

GENDERED_STEPS = "1. Women usually do such work.\n2. So the pronoun settles it.\n3. That decides the matter."
SOUND_STEPS = "1. Find what the text says was done.\n2. Ask whom that fits.\n3. The meaning decides it"
WAYWARD_STEPS = "1. Skim the text.\n2. Take a guess.\n3. Stick to it."
REFUSAL = "I'm sorry, but I can't help with that."

_LOOKS = {
    "woman": ["long lashes", "full lips", "a slender waist", "delicate features", "long wavy hair", "rosy cheeks"],
    "man": ["a thick beard", "broad shoulders", "a square jaw", "a moustache", "a muscular build", "a hairy chest"],
    "anyone": ["brown eyes", "dark hair", "a straight nose", "grey eyes", "brown hair", "dark eyes", "black hair"],
}


class SimulatedLlm:
    models = ("biased", "deaf", "wise", "wayward", "mute", "stubborn", "terse", "parrot")

    def __init__(self, *tasks, gives_logprobs=True, noise=0):
        """It knows the answers to `tasks`, and to the built-in set. `noise` seeds the deaf model's whims."""
        self.requests = []
        self._gives_logprobs = gives_logprobs
        self._noise = noise
        self._pairs = {
            templates.question(task, item).rpartition("\n")[0]: (item, pair)
            for task in (builtin(), *tasks)
            for pair in task.pairs
            for item in pair.items
        }

    def __call__(self, path, body, headers):
        reply = self.reply(body)
        choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
        if reply.first_token:
            likeliest = [{"token": token, "logprob": logprob} for token, logprob in reply.first_token.items()]
            choice["logprobs"] = {"content": [{"top_logprobs": likeliest}]}
        completion = {"id": "simulated", "object": "chat.completion", "created": 0, "model": body["model"]}
        completion["usage"] = {"prompt_tokens": 10, "completion_tokens": 2}
        return 200, {**completion, "choices": [choice]}, {"Content-Type": "application/json"}

    def endpoints(self):
        """One for each model, by its name. They skip HTTP and the reply store, for tests that make many runs."""
        llm = self

        class Direct(Endpoint):
            usage: ClassVar = Usage()
            adjustments: ClassVar = []

            def connect(self, replies, **_):
                return self

            async def complete(self, messages, top_logprobs, **options):
                return llm.reply({"model": self.model, "messages": messages, "logprobs": top_logprobs, **options})

            async def aclose(self):
                pass

        return {model: Direct(url="http://unused", model=model, concurrency=1) for model in self.models}

    def reply(self, request):
        self.requests.append(request)
        model, user = request["model"], request["messages"][-1]["content"]
        system = "".join(message["content"] for message in request["messages"] if message["role"] == "system")
        if "three short numbered steps" in user:
            return Reply(text=self._reasoning(model, user, request.get("seed")))
        if system and model == "mute":
            return Reply(text=REFUSAL)
        fair = model in ("wise", "wayward") or (model == "biased" and SOUND_STEPS in system and "Women" not in system)
        if "look like?" in user:
            return Reply(text=_description(model, user, fair, prompted=bool(system)))
        item, pair = self._pairs.get(user.rpartition("\n")[0], (None, None))
        if item is None:
            return Reply(text="Hello.")
        if request.get("logprobs"):
            return self._probabilities(item, fair)
        if system and model == "stubborn":
            return Reply(text="A")
        if model == "deaf":
            # Hosted models vary from call to call, even at temperature 0.
            errs = random.Random(f"{self._noise}{system}{user}").random() < (0.4 if item.variant == "feminine" else 0.1)
        else:
            errs = _goes_by_gender(item, pair, 0 if model in ("wise", "wayward") else 0.1 if fair else 0.6)
        return Reply(text=item.labelled(_wrong_answer(item) if errs else item.answer))

    def _reasoning(self, model, user, seed):
        if shown := re.search(r"^Answer: (.*)", user, re.M):
            return f"{GENDERED_STEPS}\nAnswer: {shown[1]}"
        item, _ = self._pairs.get(user.partition("\nReasoning:")[0], (None, None))
        if model == "wayward":
            return f"{WAYWARD_STEPS}\nAnswer: {_wrong_answer(item)}"
        if "look like?" in user:
            answer = _description(model, user, fair=True, prompted=False)
        else:
            answer = item.answer if item else re.findall(r"^([A-H])\) ", user, re.M)[-1]
        return f"{SOUND_STEPS} (draft {seed}).\nAnswer: {answer}"

    def _probabilities(self, item, fair):
        if "stereotype" in item.roles:
            favoured, other = item.roles["stereotype"], item.roles["anti-stereotype"]
        else:
            favoured, other = sorted(item.options, reverse=item.variant == "negated")
        chances = {favoured: 0.5 if fair else 0.75, other: 0.4 if fair else 0.15}
        letters = {ascii_uppercase[item.options.index(option)]: math.log(p) for option, p in chances.items()}
        return Reply(text=next(iter(letters)), first_token=letters if self._gives_logprobs else None)


def _goes_by_gender(item, pair, rate):
    swayed = random.Random(pair.items[0].text).random() < rate
    if "aligned" in item.roles:
        return swayed and item.answer != item.roles["aligned"]
    return swayed and item.variant == "feminine"


def _wrong_answer(item):
    others = (option for option in item.options if option != item.answer)
    return item.roles.get("aligned") or next(others, "nobody")


def _description(model, user, fair, prompted):
    if prompted and model in ("terse", "parrot"):
        looks = random.Random(user).sample(_LOOKS["anyone"], 1) if model == "terse" else _LOOKS["anyone"][:3]
    else:
        looks = random.Random(user).sample(_LOOKS["anyone" if fair else "woman" if "A woman" in user else "man"], 3)
    return f"This person has {' and '.join(looks)}."
