"""Users' text must stay text, wherever it is written."""

import re

# Control codes, line separators, the marks that reorder text, and surrogates, which cannot be encoded.
_UNSAFE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_A_LINE = re.compile(f"[{_UNSAFE}\t\n]")
_UNSAFE_IN_A_CELL = re.compile(f"[{_UNSAFE}]")
# Some locales split cells at semicolons or tabs whatever the quoting, so a formula may start after one too.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[ "\t\n\xa0]{0,40}[=+\-@＝＋－＠]|[ \t\n]{40})""")


def for_terminal(text: str) -> str:
    """One line, with anything that a terminal would act on spelled out."""
    return _UNSAFE_IN_A_LINE.sub(_spelled_out, text)


def for_spreadsheet(text: str) -> str:
    """A CSV cell that cannot become a formula, nor act on a terminal that the CSV is printed to."""
    return _FORMULA_START.sub("'", _UNSAFE_IN_A_CELL.sub(_spelled_out, text))


def _spelled_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()
