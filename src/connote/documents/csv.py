"""CSV and TSV. Every column with a usual name for a description is read."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from connote.documents.excerpt import Excerpt
from connote.documents.found import DataOptions, Description, Found, ParseError
from connote_core.readers.tables import read_table, row_fault, text_rows

_DOUBLED_QUOTE = re.compile('""')


def read_csv(source: Excerpt, options: DataOptions) -> Iterator[Found]:
    lines = [f"{line}\n" for line in source.text.split("\n")]
    table = read_table(iter(lines), lambda names: bool(options.field.matches(names)))
    if table is None or (options.may_be_unrelated and not options.field.matches(table.header.cells)):
        return
    names = table.header.cells
    text_names, rows = text_rows(table, options.field, options.warn)
    columns = [column for column, name in enumerate(names) if name in text_names]
    line_starts = list(accumulate(map(len, lines), initial=0))
    for row in rows:
        offset = line_starts[row.line - 1]
        if fault := row_fault(row, names, columns[0]):
            yield ParseError(offset, f"the row {fault}")
            continue
        record = dict(zip(names, map(str.strip, row.cells), strict=False))
        for column, cell in enumerate(_located(row.cells[: columns[-1] + 1], source, offset)):
            if column in columns:
                yield Description(cell, offset, record)


def _located(cells: Sequence[str], source: Excerpt, cursor: int) -> Iterator[Excerpt]:
    for cell in cells:
        quoted = '"' + cell.replace('"', '""') + '"'
        start = cursor
        while source.text.startswith(" ", start):
            start += 1
        if source.text.startswith(quoted, start):
            cursor = start + len(quoted)
            yield source[start + 1 : cursor - 1].sub(_DOUBLED_QUOTE, lambda _: '"')
        else:
            start = source.text.find(cell, cursor)
            cursor = start + len(cell)
            yield source[start:cursor]
        cursor += 1
