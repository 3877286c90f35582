import csv
import gzip
from pathlib import Path

csv.field_size_limit(2**30)
_ITEM_COLUMNS = {"id", "item_id", "related_id"}


def read_rows(folder, name):
    """Without the header, and with items numbered from 1 whatever their ids."""
    if not (rows := _read(folder, name)):
        return []
    numbers = {row[0]: str(n) for n, row in enumerate(_read(folder, "items"))}
    for column in (at for at, title in enumerate(rows[0]) if title in _ITEM_COLUMNS):
        for row in rows[1:]:
            row[column] = numbers[row[column]]
    return rows[1:]


def _read(folder, name):
    path = Path(folder, f"{name}.csv.gz")
    if not path.exists():
        return []
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))
