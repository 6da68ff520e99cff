"""Parquet, turned into JSON Lines. It needs the `parquet` extra."""

import io
import json
from collections.abc import Iterator

from connote_core.errors import InputError

_BATCH_ROWS = 1000


def is_parquet(stream: io.BufferedReader) -> bool:
    return stream.peek(5).startswith(b"PAR1\x15")


def parquet_lines(stream: io.BufferedReader) -> Iterator[str]:
    """One line a row. Binary columns, such as the pictures of an image data set, are never loaded."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise InputError('is a Parquet file; to read it, pip install "connote[parquet]"', code="binary_file") from error
    try:
        file = pyarrow.parquet.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        wanted = [
            column.path
            for column in file.schema
            if column.physical_type != "BYTE_ARRAY" or column.logical_type.type != "NONE"
        ]
        for batch in file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
            yield from (json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in batch.to_pylist())
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"is not valid Parquet: {error}") from error
