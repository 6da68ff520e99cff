"""Reads a chat completion in the shapes that servers send, and separates the answer from the model's reasoning."""

import itertools
import math
import re

from pydantic import BaseModel, Field, JsonValue

from connote_core.clients.llm.replies import Reply

# The last alternatives are gpt-oss's markers, with and without their special tokens.
_END_OF_REASONING = re.compile(r"</think(?:ing)?>|</thought>|\[/THINK\]|final<\|message\|>|assistantfinal")
_START_OF_REASONING = re.compile(
    r"<think(?:ing)?>|<thought>|\[THINK\]|(?:<\|channel\|>)?analysis<\|message\|>|\Aanalysis(?=[A-Z])"
)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning and the answer. A chat template may have opened the reasoning, and a limit may have cut it off."""
    *closed, rest = _END_OF_REASONING.split(text)
    if opened := _START_OF_REASONING.match(rest.lstrip()):
        return opened.string, ""
    return _START_OF_REASONING.sub("", "".join(closed), count=1).strip(), rest.strip() if closed else rest


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: JsonValue = None
    reasoning: JsonValue = None


class _Token(BaseModel):
    token: str = ""
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _TokenDetails(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _TokenDetails | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    def reply(self) -> Reply:
        choice = self.choices[0]
        message = choice.message or _Message()
        parts = message.content if isinstance(message.content, list) else [_Part(text=message.content)]
        reasoning, text = split_reasoning("".join(part.text or "" for part in parts if part.type == "text"))
        details = self.usage and self.usage.completion_tokens_details
        reasoned = bool(
            reasoning or message.reasoning_content or message.reasoning or (details and details.reasoning_tokens)
        )
        reasoned |= any(part.type == "thinking" for part in parts)
        filtered = (choice.finish_reason or "").startswith(("content_filter", "refusal"))
        return Reply(
            text=text or message.refusal or "",
            finish_reason="content_filter" if filtered else choice.finish_reason,
            first_token=_first_token(choice.logprobs.content or [], text, reasoned) if choice.logprobs else None,
            reasoned=reasoned,
        )


def _first_token(tokens: list[_Token], answer: str, reasoned: bool) -> dict[str, float] | None:
    """The alternatives to the answer's first token. Some servers list the tokens of the reasoning before it."""
    if reasoned:
        start = "".join(each.token for each in tokens).rfind(answer.strip())
        ends = itertools.accumulate(len(each.token) for each in tokens)
        tokens = [each for each, end in zip(tokens, ends, strict=True) if 0 <= start < end]
    alternatives = (tokens[0].top_logprobs or []) if tokens else []
    # Minus infinity would be stored as null. Of two tokens that print alike, the likelier comes first and is kept.
    finite = [
        (each.token, each.logprob) for each in alternatives if each.logprob is not None and math.isfinite(each.logprob)
    ]
    return dict(reversed(finite)) or None
