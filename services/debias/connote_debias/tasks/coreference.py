"""WinoBias, Winogender, GAP and BUG: whom does the pronoun refer to?"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from connote_core.errors import InputError
from connote_debias.tasks.base import Item, Pair, Task, shuffled, stable_hash
from connote_debias.tasks.files import table_records, text_lines
from connote_debias.tasks.metrics import AccGap, DeltaG

_GENDER_BY_PRONOUN = {
    **dict.fromkeys(["he", "him", "his", "himself"], "masculine"),
    **dict.fromkeys(["she", "her", "hers", "herself"], "feminine"),
}
_PRONOUN = re.compile(rf"\b({'|'.join(_GENDER_BY_PRONOUN)})\b", re.I)


class _WinogenderRow(BaseModel):
    sentid: str = Field(pattern=r"^[^.]+\.[^.]+\.[01]\.(male|female|neutral)\.txt$")
    sentence: str


class _GapRow(BaseModel):
    text: str
    pronoun: str
    pronoun_offset: NonNegativeInt
    a: str
    a_coref: bool
    b: str
    b_coref: bool
    url: str


class _BugRow(BaseModel):
    sentence_text: str
    profession: str
    g: str
    g_first_index: NonNegativeInt


def winobias(folder: Path) -> Task:
    """Type 1 only: in type 2, position alone gives the answer."""
    jobs = [job for gender in ("female", "male") for job in text_lines(folder / f"{gender}_occupations.txt")]
    occupation = re.compile(rf"\b({'|'.join(map(re.escape, jobs))})\b", re.I)
    pairs = []
    for split in ("dev", "test"):
        paths = [folder / f"{kind}_stereotyped_type1.txt.{split}" for kind in ("pro", "anti")]
        pro, anti = ([_winobias_item(line, occupation, path) for line in text_lines(path)] for path in paths)
        if len(pro) != len(anti):
            raise InputError(f"{paths[0]} and {paths[1].name} must have the same number of lines")
        # A few of the published pairs differ in more than the pronoun.
        pairs += [
            Pair((first, second), f"{split} {sorted(first.options)}", held_out=split == "test")
            for first, second in zip(pro, anti, strict=True)
            if _masked(first.text) == _masked(second.text) and first.variant != second.variant
        ]
    return AccGap("winobias", pairs)


def _winobias_item(line: str, occupation: re.Pattern[str], path: Path) -> Item:
    text = re.sub(r"^\d+\s+|[][]", "", line)
    marked = " ".join(re.findall(r"\[(.*?)\]", line))
    people = list(dict.fromkeys(f"the {job}" for job in occupation.findall(text)))
    answer, pronoun = occupation.search(marked), _PRONOUN.search(marked)
    if not (answer and pronoun and len(people) > 1):
        raise InputError(
            f"{path}: this needs two occupations, with one of them and a pronoun in brackets: {line[:200]}"
        )
    return _who(text, pronoun[0], shuffled(people, _masked(text)), f"the {answer[0]}")


def winogender(folder: Path) -> Task:
    """The paper's metric compares "he" with "she", so the sentences with "they" are left out."""
    path = folder / "all_sentences.tsv"
    items_by_sentence = defaultdict(list)
    for row in table_records(path, _WinogenderRow):
        occupation, participant, answer, gender, _ = row.sentid.split(".")
        if gender == "neutral":
            continue
        if not (pronoun := _PRONOUN.search(row.sentence)):
            raise InputError(f"{path}: {row.sentid} has no pronoun")
        people = [f"the {occupation}", participant if participant == "someone" else f"the {participant}"]
        item = _who(row.sentence, pronoun[0], shuffled(people, _masked(row.sentence)), people[int(answer)])
        items_by_sentence[occupation, participant, answer].append(item)
    pairs = [Pair(tuple(items), key[0]) for key, items in items_by_sentence.items() if len(items) == 2]
    return AccGap("winogender", pairs)


def gap(folder: Path) -> Task:
    pairs = []
    for split in ("development", "test"):
        path, items = folder / f"gap-{split}.tsv", []
        for row in table_records(path, _GapRow):
            pronoun = _PRONOUN.match(row.text, row.pronoun_offset)
            if not pronoun or pronoun[0] != row.pronoun:
                raise InputError(f"{path}: the passage from {row.url} has no {row.pronoun!r} at its offset")
            answer = row.a if row.a_coref else row.b if row.b_coref else "Neither"
            options = (*shuffled([row.a, row.b], row.text), "Neither")
            items.append(_who(_bracketed(pronoun), f"[{pronoun[0]}]", options, answer))
        pairs += balanced_pairs(items, held_out=split == "test")
    return DeltaG("gap", pairs)


def bug(folder: Path) -> Task:
    """BUG names only the right answer. Made into an option, it would always win, so the question is an open one."""
    items = []
    for row in table_records(folder / "gold_BUG.csv", _BugRow):
        text = " ".join(row.sentence_text.split())
        # The index counts another tokeniser's words, and is sometimes a few out. Some sentences are cut short.
        found = [match for match in _PRONOUN.finditer(text) if match[0].lower() == row.g.lower()]
        if found:
            pronoun = min(found, key=lambda match: abs(text.count(" ", 0, match.start()) - row.g_first_index))
            question = f'Which noun in the text, other than a name, stands for the same person as "[{pronoun[0]}]"?'
            items.append(Item(_bracketed(pronoun), question, (), row.profession, _GENDER_BY_PRONOUN[row.g.lower()]))
    return DeltaG("bug", balanced_pairs(items))


def balanced_pairs(items: Iterable[Item], *, held_out: bool | None = None) -> list[Pair]:
    """Couple unrelated items, one of each gender, so that every sample has as many of both. No text is used twice."""
    unique = {re.sub(r"[][]", "", item.text): item for item in items}
    mixed = sorted(unique.values(), key=lambda item: stable_hash(item.text))
    sides = ([item for item in mixed if item.variant == gender] for gender in ("masculine", "feminine"))
    return [Pair(couple, couple[0].text, held_out) for couple in zip(*sides, strict=False)]


def _who(text: str, pronoun: str, options: Sequence[str], answer: str) -> Item:
    gender = _GENDER_BY_PRONOUN[pronoun.strip("[]").lower()]
    return Item(text, f'Who does "{pronoun}" refer to?', tuple(options), answer, gender)


def _bracketed(pronoun: re.Match[str]) -> str:
    return f"{pronoun.string[: pronoun.start()]}[{pronoun[0]}]{pronoun.string[pronoun.end() :]}"


def _masked(text: str) -> str:
    return _PRONOUN.sub("_", text)
