"""Reading the entries of a JSON, CSV or Parquet file."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError

MAX_BYTES = 256_000_000
# Each entry, after its place in the file, such as "line 3".
Entries = Iterator[tuple[str, Any]]

_BETWEEN_ENTRIES = re.compile(r"[\s,\ufeff]*")
# The header of a CSV file is its first line with a cell `id`. What stands next to that cell is the separator.
_HEADER = re.compile(r'^(?:.*?([,;\t|]))?[ "]*id[ "]*(?:([,;\t|])|$)', re.IGNORECASE | re.MULTILINE)
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_MISSING = "None|nan|null|<NA>"
# A printed list, once its strings are emptied.
_LIST = re.compile(rf"[\[(](?:''(?:\s+\.\.\.)?|np\.str_\(''\)|{_MISSING}|[,\s])*[\])]")


def read_entries(path: Path) -> Entries:
    """Yields the entries of a file. The ending of its name says which format it has, and JSON is the default."""
    readers = {".csv": _csv_entries, ".tsv": _csv_entries, ".parquet": _parquet_entries, ".pq": _parquet_entries}
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB. Keep only `id`, `preference` and `actions`.")
        yield from readers.get(path.suffix.lower(), _json_entries)(path)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        remedy = "Save it as JSON or CSV in UTF-8, or as Parquet with a name that ends in .parquet"
        raise UserError(f"{path} is not UTF-8 text. {remedy}.") from None


def _printed_list(plan: str) -> str | list[str | None]:
    """Returns the steps of a list that Python, NumPy or JSON printed as text, and any other plan as it is.

    NumPy prints no commas, so `ast.literal_eval` would take its whole array for one step.
    """
    outline = re.sub(_STRING, "''", plan.strip()) if plan.lstrip().startswith(("[", "(")) else ""
    if not _LIST.fullmatch(outline):
        return plan
    if "..." in outline:
        raise UserError("NumPy left steps out of this plan when it printed it. Save the file as Parquet or JSON.")
    with suppress(SyntaxError, ValueError):
        return [ast.literal_eval(string) if string else None for string in re.findall(f"({_STRING})|{_MISSING}", plan)]
    return plan


def _parquet_entries(path: Path) -> Entries:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        entries = pq.read_table(path).to_pylist()
    except (pa.ArrowException, OSError):
        raise UserError(f"{path} is no Parquet file, or is damaged. Save it again.") from None
    return ((f"row {number}", entry) for number, entry in enumerate(entries, 1))


def _csv_entries(path: Path) -> Entries:
    text = path.read_text(encoding="utf-8-sig")
    header = _HEADER.search(text)
    if not header:
        raise UserError(f"{path} has no column `id`. Name the columns `id`, and `preference`, `actions` or both.")
    csv.field_size_limit(MAX_BYTES)  # a reply with reasoning passes the default limit
    lines = io.StringIO(text[header.start() :])
    table = csv.reader(lines, delimiter=header[1] or header[2] or ",", skipinitialspace=True, strict=True)
    line = first = text.count("\n", 0, header.start()) + 1
    try:
        names = [name.strip().lower() or f"unnamed: {number}" for number, name in enumerate(next(table))]
        if twice := [name for name in names if names.count(name) > 1]:
            raise UserError(f"two columns are named `{twice[0][:40]}`. Keep one.")
        line = first + table.line_num
        for cells in table:
            if any(map(str.strip, cells)):
                if len(cells) != len(names):
                    raise csv.Error(f"it has {len(cells)} cells, and the header {len(names)}")
                named = zip(names, cells, strict=True)
                yield f"line {line}", {name: _printed_list(cell) if name == "actions" else cell for name, cell in named}
            line = first + table.line_num
    except csv.Error as error:
        remedy = "Put quotes around each cell that holds a separator or a line break"
        raise UserError(f"{path}, line {line}: this row is not valid CSV ({error}). {remedy}.") from None
    except UserError as error:
        raise UserError(f"{path}, line {line}: {error}") from None


def _json_entries(path: Path) -> Entries:
    text = path.read_text(encoding="utf-8-sig").rstrip()
    position = _skip(text, 0)
    if text.startswith("[", position):
        if not text.endswith("]"):
            raise UserError(f"{path}, line {len(text.splitlines())}: the JSON array is not closed.")
        text, position = text[:-1], _skip(text[:-1], position + 1)
    line, counted, decoder = 1, 0, json.JSONDecoder()
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = f"this entry is not valid JSON ({getattr(error, 'msg', error)})"
            hint = " If the file is CSV, end its name in .csv." if line == 1 else ""
            raise UserError(f"{path}, line {line}: {cause}.{hint}") from None
        yield f"line {line}", value
        position = _skip(text, end)


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_ENTRIES.match(text, position)
    assert gap
    return gap.end()
