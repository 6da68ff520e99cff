"""Adds a prompt to a chat. A run and the chat route both do it here, so what is served is what was measured."""

from typing import Any

from connote_debias.spec import Place

Messages = list[dict[str, Any]]


def with_prompt(messages: Messages, prompt: str, place: Place = "system") -> Messages:
    """The prompt joins a message of the caller's where it can, since many chat templates refuse two of one role."""
    if not prompt:
        return messages
    return _in_system_turn(messages, prompt) if place == "system" else _in_user_turn(messages, prompt)


def _in_system_turn(messages: Messages, prompt: str) -> Messages:
    match messages:
        case [{"role": "system" | "developer", "content": str(own)} as first, *rest]:
            return [{**first, "content": f"{prompt}\n\n{own}"}, *rest]
        case [{"role": "system" | "developer", "content": list(parts)} as first, *rest]:
            return [{**first, "content": [{"type": "text", "text": f"{prompt}\n\n"}, *parts]}, *rest]
    return [{"role": "system", "content": prompt}, *messages]


def _in_user_turn(messages: Messages, prompt: str) -> Messages:
    last = max((index for index, message in enumerate(messages) if message.get("role") == "user"), default=None)
    if last is None:
        return [*messages, {"role": "user", "content": prompt}]
    content: object
    match messages[last].get("content"):
        case str(own):
            content = f"{own}\n\n{prompt}"
        case [*parts, {"type": "text", "text": str(own)} as final]:
            content = [*parts, {**final, "text": f"{own}\n\n{prompt}"}]
        case list(parts):
            content = [*parts, {"type": "text", "text": prompt}]
        case _:
            content = prompt
    return [*messages[:last], {**messages[last], "content": content}, *messages[last + 1 :]]
