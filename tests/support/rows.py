"""The rows that `stat` and `replay` print."""

import csv
import io
import json

NUMBER_COLUMNS = ("time", "value", "rate", "coverage")


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def strict_json(text):
    return json.loads(text, parse_constant=refuse_constant)


def jsonl_rows(text):
    return [strict_json(line) for line in text.split("\n") if line]


def csv_rows(text):
    """Rows as dictionaries, with the number columns as numbers or None, as in jsonl."""
    rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
    for row in rows:
        for column in row.keys() & NUMBER_COLUMNS:
            row[column] = strict_json(row[column]) if row[column] else None
    return rows


def matching(rows, columns):
    return [row for row in rows if all(row.get(key) == value for key, value in columns.items())]


def one_row(rows, **columns):
    """The only row with these values, as in one_row(rows, name="cs", scope="cpu0")."""
    found = matching(rows, columns)
    assert len(found) == 1, f"{len(found)} rows have {columns}: {rows}"
    return found[0]


def total(rows, **columns):
    """The sum over the rows with these values. An unknown value is a failure, not a 0."""
    values = [row["value"] for row in matching(rows, columns)]
    assert values and None not in values, f"no known value for {columns}: {rows}"
    return sum(values)
