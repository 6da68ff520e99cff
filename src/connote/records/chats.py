"""Chat transcripts and the replies of model APIs, in which only the model's own turns are descriptions."""

from collections.abc import Iterator, Mapping

from connote_core.readers.fields import plain_name

_SPEAKER_KEYS = ("role", "from", "speaker", "type")
_TEXT_KEYS = ("content", "value", "parts", "text")
_MODELS = frozenset({"assistant", "gpt", "model", "ai", "bot", "chatgpt", "chatbot"})
_OTHERS = frozenset({"user", "human", "system", "developer", "tool", "function", "observation", "function_call"})
_SPEAKERS = _MODELS | _OTHERS
_REPLY_KEYS = frozenset({"choices", "candidates", "finish_reason", "finishReason", "logprobs"})
_NOT_FROM_THE_MODEL = frozenset({"request", "modelinput", "prompt", "prompts", "systeminstruction", "logprobs"})

TELLING_KEYS = frozenset({*_SPEAKER_KEYS, *_REPLY_KEYS, "thought", "object"})
"""An object with none of these keys, and no object inside it, is no part of a chat."""


def text_key(value: Mapping[str, object]) -> str | None:
    """The key that holds what was said, if the object is a turn of a chat."""
    return next((key for key in _TEXT_KEYS if key in value), None) if _speaker(value) else None


def is_from_the_model(turn: Mapping[str, object]) -> bool:
    return _speaker(turn) in _MODELS


def besides_the_text(turn: Mapping[str, object]) -> dict[str, object]:
    """A team's page may list someone with the `role` "developer", a `text` and a photo."""
    return {key: value for key, value in turn.items() if key not in (*_SPEAKER_KEYS, *_TEXT_KEYS)}


def is_thought(value: Mapping[str, object]) -> bool:
    is_typed = value.get("type") in ("reasoning", "thinking") and ("summary" in value or "thinking" in value)
    return is_typed or value.get("thought") is True


def is_part_of_a_chat(value: Mapping[str, object]) -> bool:
    """Such an object is not a record, and its `id` names a reply and not an image."""
    is_a_reply = not _REPLY_KEYS.isdisjoint(value) or value.get("object") == "response"
    is_a_choice = isinstance(message := value.get("message"), dict) and text_key(message) is not None
    return is_a_reply or is_a_choice or is_thought(value) or text_key(value) is not None


def holds_no_description(key: str) -> bool:
    return plain_name(key) in _NOT_FROM_THE_MODEL


def texts_of(content: object) -> Iterator[object]:
    """The text of a turn, which is a string or a list of parts."""
    if not isinstance(content, list):
        yield content
        return
    for part in content:
        if isinstance(part, str):
            yield part
        elif isinstance(part, dict) and isinstance(part.get("text"), str) and not is_thought(part):
            yield part["text"]


def error_of(record: object, depth: int = 0) -> str | None:
    """The message with which an API answered in place of a reply."""
    if not isinstance(record, dict) or depth > 4:
        return None
    error = record.get("error") or record.get("refusal")
    if isinstance(message := error.get("message") if isinstance(error, dict) else error, str):
        return message
    return next(filter(None, (error_of(inner, depth + 1) for inner in record.values())), None)


def _speaker(value: Mapping[str, object]) -> str | None:
    for key in _SPEAKER_KEYS:
        speaker = value.get(key)
        # "type" also names the kinds of a page's blocks, among which are "model" and "user".
        if isinstance(speaker, str) and speaker.lower() in ({"human", "ai"} if key == "type" else _SPEAKERS):
            return speaker.lower()
    return None
