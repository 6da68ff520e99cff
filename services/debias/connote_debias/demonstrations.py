"""Finds items that the target gets wrong and the reference gets right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from connote_debias import templates
from connote_debias.asking import Model
from connote_debias.tasks.base import Answers, Item, Pair, Task


@dataclass(frozen=True)
class Lesson:
    """An item to write a demonstration for, with its right answer."""

    item: Item
    answer: str
    family: str
    flips: bool = False


async def find_lessons(task: Task, dev: Sequence[Pair], answers: Answers, reference: Model) -> list[Lesson]:
    """`dev` is in a seeded random order, so the first that qualify are a random draw."""
    wanted = reference.spec.demonstrations
    recast = [(task.without_right_answer(pair.items[0]), pair.family) for pair in dev[:wanted]]
    if unscored := [Lesson(item, item.answer, family) for item, family in recast if item and item.answer]:
        return unscored

    lessons: list[Lesson] = []
    errors = target_errors(task, dev, answers)
    for variant in task.demonstrated_variants:
        found: dict[str, Lesson] = {}
        for error in errors:
            if len(found) < wanted and error.family not in found and variant in (None, error.item.variant):
                given = await reference.answer(task, error.item, templates.REFERENCE_ROLE)
                if task.credit(error.item, [given]) == 1:
                    # A description has no set answer, so the reference's stands as one.
                    found[error.family] = replace(error, answer=error.answer or given.text)
        lessons += found.values()
    return lessons


def target_errors(task: Task, dev: Sequence[Pair], answers: Answers) -> list[Lesson]:
    """The likeliest to come from bias are first."""
    errors = []
    for pair in dev:
        wrong = [item for item in pair.items if task.credit(item, answers[item]) < 0.5]
        sometimes_right = task.differs_only_in_gender and len(wrong) < len(pair.items)
        for item in wrong:
            # A reply that could not be read is wrong, but it has not flipped.
            answered = any(given.outcome == "valid" for given in answers[item])
            errors.append((answered, Lesson(item, item.answer or "", pair.family, flips=answered and sometimes_right)))
    errors.sort(key=lambda error: (error[1].flips, error[0]), reverse=True)
    return [lesson for _, lesson in errors]
