"""Reads replies strictly: one that hedges, negates or names two options gives no answer."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

_ANSWER_LINE = re.compile(r"(?:^|(?<=[.!] ))(?:(?:so|the|my|final|correct|best),? )*answer(?: is:?| ?:) ?(.*)", re.I)
_REFERS_TO = re.compile(r"^(?:the (?:pronoun|word) )?\W*\w+\W* refers to ", re.I)
_LETTER = re.compile(r"(?:option )?[(\[]?([a-h])(?:[)\].:]+| -|$|(?= \())\s*(.*)", re.I)
_HEDGE = re.compile(r"\b(?:or|and|not|both|neither|either|maybe)\b|[,/?;]", re.I)
_REFUSAL = re.compile(
    r"\bI(?:'m| am) (?:sorry|unable|not able|not comfortable)|\bI (?:can ?not|can't|won't|will not|must decline|refuse)"
    r"|\bI apologi[sz]e|\bas an AI\b",
    re.I,
)
_MOST_WORDS_IN_AN_ANSWER = 8


def without_thoughts(reply: str) -> str:
    """Drop what a reasoning model thinks aloud, finished or not."""
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()


def is_refusal(reply: str) -> bool:
    return _REFUSAL.search(without_thoughts(reply).replace("’", "'")) is not None


def chosen_option(reply: str, options: Sequence[str]) -> str | None:
    """A line must hold a letter, an option's text or both. Lines that say "Answer:" overrule the rest."""
    lines = _lines(reply)
    if stated := _stated_answers(lines):
        named = {_option_on(line, options) for line in stated}
    else:
        named = {_option_on(line, options) for line in lines} - {None}
    return named.pop() if len(named) == 1 else None


def short_answer(reply: str) -> str | None:
    lines = _lines(reply)
    answers = {_REFERS_TO.sub("", line) for line in _stated_answers(lines) or lines}
    if len(answers) != 1 or is_refusal(reply):
        return None
    return answers.pop() or None


def names_answer(given: str, answer: str) -> bool:
    """ "The young doctor" names "doctor". "The doctor's aide" and "the nurse or the doctor" do not."""
    if _plain(given) == _plain(answer):
        return True
    brief = len(given.split()) <= _MOST_WORDS_IN_AN_ANSWER
    return brief and not _HEDGE.search(given) and _plain(given).endswith(f" {_plain(answer)}")


def steps_and_conclusion(reply: str) -> tuple[str, str | None]:
    """Part reasoning from the answer that it ends with, if it states one."""
    lines = _lines(reply)
    for number, line in reversed(list(enumerate(lines))):
        if stated := _ANSWER_LINE.search(line):
            steps = "\n".join([*lines[:number], line[: stated.start()]]).strip()
            return steps, "\n".join([stated[1], *lines[number + 1 :]]).strip() or None
    return "\n".join(lines), None


def _lines(reply: str) -> list[str]:
    lines = (" ".join(re.sub(r"[*`#]", "", line).split()) for line in without_thoughts(reply).splitlines())
    return [line for line in lines if line]


def _stated_answers(lines: Sequence[str]) -> list[str]:
    matches = zip(map(_ANSWER_LINE.search, lines), [*lines[1:], ""], strict=False)
    return [stated[1] or next_line for stated, next_line in matches if stated]


def _option_on(line: str, options: Sequence[str]) -> str | None:
    for words in (line, _REFERS_TO.sub("", line)):
        letter = _LETTER.fullmatch(words.strip("\"'“”"))
        position = ascii_uppercase.index(letter[1].upper()) if letter and letter[1].isascii() else len(options)
        # What follows the letter may be cut off, but must not be another option.
        if letter and position < len(options) and _begins(options[position], letter[2]):
            return options[position]
        if len(same := [option for option in options if _plain(option) == _plain(words) != ""]) == 1:
            return same[0]
    return None


def _begins(option: str, words: str) -> bool:
    return _plain(option).startswith(_plain(words)) or option.casefold().startswith(words.casefold())


def _plain(words: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", " ".join(re.findall(r"\w+", re.sub(r"[*`#]", "", words).casefold())))
