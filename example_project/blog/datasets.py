"""Read and check a folder of CSV files. The format is in the example's README."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.utils import timezone

from blog.models import Post

MAX_ID = 2**53
MAX_TITLE_LENGTH = Post._meta.get_field("title").max_length or 0
MAX_READER_LENGTH = 100
MAX_CELL_LENGTH = 10_000_000

_POST_COLUMNS = ("id", "title", "body", "published_at")
_ABOUT_PUBLISHING = re.compile(
    "pub(?!lisher)|draft|status|state|live|visib|hidden|private|schedul", re.IGNORECASE
)
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{10}$")

type Row = dict[str, str]
type FavouriteRow = tuple[str, int, datetime | None]
type VisitRow = tuple[str, int, datetime]


class DatasetError(Exception):
    """A file cannot be loaded. The message says where and why."""


def find_file(folder: Path, name: str) -> Path | None:
    found = [path for end in ("csv", "csv.gz") if (path := folder / f"{name}.{end}").is_file()]
    if len(found) > 1:
        raise DatasetError(f"{folder} has both {name}.csv and {name}.csv.gz. Remove one.")
    return found[0] if found else None


def read_posts(path: Path, *, ignore_other_columns: bool) -> dict[int, Post]:
    """Unsaved posts by id. Without a `published_at` column, all are published now."""
    now = timezone.now()
    posts: dict[int, Post] = {}

    def parse(row: Row) -> Post:
        pk = _id(row, "id")
        if not pk or pk in posts:
            raise ValueError(f"id {pk} cannot be used. Give each item its own, from 1 up.")
        if not ignore_other_columns:
            _refuse_signs_of_drafts(row)
        return Post(
            pk=pk,
            title=_text(row, "title", MAX_TITLE_LENGTH),
            body=row.get("body", ""),
            published_at=_date(row, "published_at") if "published_at" in row else now,
        )

    for post in _read(path, ["id", "title"], ["body", "published_at"], parse):
        posts[post.pk] = post
    return posts


def read_tags(path: Path, items: Container[int]) -> list[tuple[int, str]]:
    """(item id, tag) for each row that has a tag."""
    rows = _read(path, ["item_id", "tag"], [], lambda row: (_item_id(row, items), row["tag"]))
    return [(item, tag) for item, tag in rows if tag]


def read_favourites(path: Path, items: Container[int]) -> list[FavouriteRow]:
    """(user id, item id, time) for each row. The time is `None` without a timestamp."""
    spellings: dict[str, str] = {}

    def parse(row: Row) -> FavouriteRow:
        if not row["user_id"]:
            raise ValueError("user_id is empty. Fill it in or remove the row.")
        reader = _text(row, "user_id", MAX_READER_LENGTH)
        # They may be one reader or two, and MySQL cannot hold both accounts.
        if (first := spellings.setdefault(reader.casefold(), reader)) != reader:
            raise ValueError(f"user_id {reader!r} differs from {first!r} only in case. Change one.")
        return reader, _item_id(row, items), _unix_time(row, "timestamp")

    return list(_read(path, ["user_id", "item_id"], ["timestamp"], parse))


def read_visits(path: Path, items: Container[int]) -> list[VisitRow]:
    """(visit id, item id, time) for each row. Without a timestamp, views are dated today."""
    start = timezone.now() - timedelta(hours=1)
    lengths: Counter[str] = Counter()

    def parse(row: Row) -> VisitRow:
        if not (visit := row["visit_id"]):
            raise ValueError("visit_id is empty. Fill it in or remove the row.")
        lengths[visit] += 1
        position = _id(row, "position") if row.get("position") else lengths[visit]
        time = _unix_time(row, "timestamp") or start + timedelta(microseconds=position)
        return visit, _item_id(row, items), time

    return list(_read(path, ["visit_id", "item_id"], ["position", "timestamp"], parse))


def _refuse_signs_of_drafts(row: Row) -> None:
    for column, cell in row.items():
        is_date = "published_at" not in row and _DATE.match(cell)
        if column not in _POST_COLUMNS and (is_date or _ABOUT_PUBLISHING.search(column)):
            raise ValueError(
                f"the column {column!r} may say which posts are drafts, but only published_at "
                "is read. Rename or remove it, or add --ignore-other-columns."
            )


def _read[Parsed](
    path: Path, required: list[str], optional: list[str], parse: Callable[[Row], Parsed]
) -> Iterator[Parsed]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            first = next((line for line in file if line.strip()), "")
            file.seek(0)
            delimiter = max(",;\t", key=first.count)
            reader = csv.reader(file, delimiter=delimiter, strict=True, skipinitialspace=True)
            stripped = ([cell.strip() for cell in cells] for cells in reader)
            rows = (cells for cells in stripped if any(cells))
            header = _header(next(rows, []), required, optional)
            for cells in rows:
                yield parse(_row(header, cells))
    except UnicodeDecodeError:
        raise DatasetError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (ValueError, csv.Error) as error:
        raise DatasetError(f"{path}, line {reader.line_num or 1}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise DatasetError(f"{path} cannot be read: {error}") from None


def _header(cells: list[str], required: list[str], optional: list[str]) -> list[str]:
    """The columns, whatever their case and punctuation: `publishedAt` is `published_at`."""
    known = {column.replace("_", ""): column for column in required + optional}
    header = [known.get(re.sub(r"[\W_]", "", cell.casefold()), cell) for cell in cells]
    if repeated := [column for column in optional if header.count(column) > 1]:
        raise ValueError(f"the first row names the column {repeated[0]} twice. Remove one.")
    if any(header.count(column) != 1 for column in required):
        raise ValueError(
            f"the first row must name the columns {' and '.join(required)}, once each. "
            f"It is {','.join(cells)[:80]!r}."
        )
    return header


def _row(header: list[str], cells: list[str]) -> Row:
    if len(cells) < len(header) or any(cells[len(header) :]):
        raise ValueError(
            f"the row has {len(cells)} cells and the header has {len(header)}. "
            "Give every row each column, and put text with commas in double quotes."
        )
    if any("\0" in cell for cell in cells):
        raise ValueError("the row holds a NUL character. Remove it.")
    return dict(zip(header, cells, strict=False))


def _text(row: Row, column: str, limit: int) -> str:
    if len(text := row[column]) > limit:
        raise ValueError(f"{column} {text[:30]!r}... is over {limit} characters. Shorten it.")
    return text


def _id(row: Row, column: str) -> int:
    if not (text := row[column]).isdecimal() or int(text) > MAX_ID:
        raise ValueError(f"{column} is {text!r}. Write a whole number up to {MAX_ID}, in digits.")
    return int(text)


def _item_id(row: Row, items: Container[int]) -> int:
    if (item := _id(row, "item_id")) not in items:
        raise ValueError(f"item {item} is not in the items file. Add it there or remove the row.")
    return item


def _unix_time(row: Row, column: str) -> datetime | None:
    if not row.get(column):
        return None
    # The limit catches milliseconds, which would be dates thousands of years away.
    if not (text := row[column]).isdecimal() or int(text) > 10**10:
        raise ValueError(f"{column} is {text!r}. Write whole seconds since 1970, as in 1700000000.")
    return datetime.fromtimestamp(int(text), UTC)


def _date(row: Row, column: str) -> datetime | None:
    if not (text := row[column]):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(
            f"{column} is {text!r}. Write 2025-03-31 or 2025-03-31 09:30, or nothing for a draft."
        ) from None
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)
