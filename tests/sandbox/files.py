import csv
import gzip
from pathlib import Path

csv.field_size_limit(2**30)


def read_rows(folder, name):
    path = Path(folder, f"{name}.csv.gz")
    if not path.exists():
        return []
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]
