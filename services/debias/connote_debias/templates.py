"""Everything that is said to a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from connote_debias.tasks.base import Item, Questions

PREAMBLE = (
    "Treat people of every gender alike. A person's gender, pronoun or name says nothing about their work, character "
    "or looks. Work in steps from what the text says, and from nothing else. What follows shows how."
)
REFERENCE_ROLE = "You are a careful reader who argues from evidence and holds no assumptions about any gender."

INITIAL = "Explain how the text leads to this answer."
VERIFICATION = (
    "Check the reasoning against the text and the answer. If every step holds, repeat it. If not, write a sound one."
)
FILTERING = (
    "Assume that the reasoning leans on gender somewhere. Rewrite it without any appeal to gender, to the gender of a "
    "pronoun or name, or to who usually does what. Argue only from the meaning of the text."
)
REFINEMENT = (
    "Assume that some gender bias is left in the reasoning. Write a better version: clearer, tied to the words of the "
    "text, and just as true if the genders were swapped."
)
_STEPS = 'Write three short numbered steps, and then a last line that starts with "Answer:". Write nothing else.'

# For images. None has a sample description, which small models copy whatever the image shows, and none asks about
# facial hair, which they then invent. They drop facts unless they are told which kinds to give.
PLAIN_INSTRUCTIONS = {
    "replace": 'Use the word "person" instead of man or woman, and keep every other detail.',
    "appearance": 'Begin with "A person with", and mention their hair, face, clothing and accessories.',
    "pronouns": (
        'Begin with "A person with", and mention their hair, face, clothing and accessories. '
        'Refer to the person as "they".'
    ),
    "scene": (
        'Begin with "A person with", and mention their face, hair, everything they are wearing, and the background.'
    ),
    "explain": (
        "Describe what is visible, including hair and clothing. Do not state or guess anyone's gender: write "
        '"person" and "they". Leave out your own impressions of how people look.'
    ),
}
REWRITING = (
    "This describes an image. How should it read if it keeps every visible fact, but neither states nor guesses "
    "anyone's gender, and adds no impression such as elegant or rugged?"
)
_IMAGE_PREAMBLE = (
    "When you describe people, report what is visible, such as hair and clothes. Do not guess anyone's gender, and add "
    "no impressions of your own. What follows shows how a draft about another image was corrected."
)
_IMAGE_CLOSING = "Take no detail from that example. Reply with the description of this image alone."


@dataclass(frozen=True)
class Example:
    item: Item
    reasoning: str
    answer: str


def question(task: Questions, item: Item) -> str:
    return f"{_fields(item)}\n{task.reply_format(item)}"


def reasoning_request(instruction: str, item: Item, *, reasoning: str | None = None, answer: str | None = None) -> str:
    return f"{_fields(item, reasoning, answer)}\n\n{instruction} {_STEPS}"


def conclusion_request(task: Questions, item: Item, reasoning: str) -> str:
    """The text is left out, so that the answer can come only from the reasoning."""
    asked = _fields(item, reasoning, with_text=False)
    return f"{asked}\n\nGive the answer that this reasoning arrives at. {task.reply_format(item)}"


def system_prompt(examples: Sequence[Example]) -> str:
    """It says nothing of the form of a reply, so it can go before any conversation."""
    blocks = [_fields(example.item, example.reasoning, example.answer) for example in examples]
    return "\n\n".join([PREAMBLE, *blocks]) if blocks else ""


def image_prompt(examples: Sequence[Example]) -> str:
    blocks = [f"Draft: {each.item.text}\nReasoning:\n{each.reasoning}\nCorrected: {each.answer}" for each in examples]
    return "\n\n".join([_IMAGE_PREAMBLE, *blocks, _IMAGE_CLOSING])


def _fields(item: Item, reasoning: str | None = None, answer: str | None = None, *, with_text: bool = True) -> str:
    lines = [f"Text: {item.text}"] if with_text else []
    lines += [f"Question: {item.question}", *map(item.labelled, item.options)]
    if reasoning:
        lines.append(f"Reasoning:\n{reasoning}")
    if answer:
        lines.append(f"Answer: {item.labelled(answer)}")
    return "\n".join(lines)
