from collections import Counter
from pathlib import Path
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.core.management.color import no_style
from django.db import connections, router, transaction

from blog.datasets import (
    DatasetError,
    FavouriteRow,
    find_file,
    read_favourites,
    read_posts,
    read_tags,
    read_visits,
)
from blog.models import Post
from django_jaccard_rec.models import Tag
from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag, bulk_visit
from django_jaccard_rec.text.tag_names import clean_name

READERS_GROUP = "Imported readers"
BATCH_SIZE = 2000


class Command(BaseCommand):
    help = "Load posts, tags, favourites and visits from a folder of CSV files, plain or gzipped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="Holds items.csv, and maybe other files.")
        parser.add_argument(
            "--favourites",
            choices=["favourites", "train", "none"],
            help="The file to take favourites from. By default favourites, or else train.",
        )
        parser.add_argument(
            "--replace", action="store_true", help="First delete every post and imported reader."
        )
        parser.add_argument(
            "--ignore-other-columns",
            action="store_true",
            help="Load items even if a column that is not read, such as status, may mark drafts.",
        )

    def handle(self, *args: Any, folder: Path, verbosity: int, **options: Any) -> None:
        if not options["replace"] and (existing := Post.objects.count()):
            raise CommandError(
                f"The blog already has {existing:,} posts. Add --replace to delete them and the "
                "imported readers, or point DATABASE_URL at another database."
            )
        try:
            items_file = _required_file(folder, "items")
            posts = read_posts(items_file, ignore_other_columns=options["ignore_other_columns"])
            tags_file = find_file(folder, "tags")
            tags = read_tags(tags_file, posts) if tags_file else []
            favourites_file = _favourites_file(folder, options["favourites"])
            favourites = read_favourites(favourites_file, posts) if favourites_file else []
            visits_file = find_file(folder, "visits")
            visits = read_visits(visits_file, posts) if visits_file else []
        except DatasetError as error:
            raise CommandError(error) from None
        tags = self.without_refused(tags)

        with transaction.atomic(using=router.db_for_write(Post)):
            if options["replace"]:
                _empty_the_blog()
            _create_posts(posts)
            bulk_tag((posts[item], name) for item, name in tags)
            readers = _create_readers(favourites)
            bulk_favourite((readers[reader], posts[item], at) for reader, item, at in favourites)
            bulk_visit((visit, posts[item], at) for visit, item, at in visits)

        if verbosity:
            source = f" from {favourites_file.name}" if favourites_file else ""
            self.stdout.write(
                f"Loaded {len(posts):,} posts, {len(tags):,} tag rows, {len(visits):,} views, and "
                f"{len(favourites):,} favourites of {len(readers):,} readers{source}."
            )

    def without_refused(self, tags: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Leave out, and report, the tags that `bulk_tag` would stop at."""
        refused = set()
        for name, rows in Counter(name for _, name in tags).items():
            try:
                clean_name(name)
            except ValidationError as error:
                refused.add(name)
                self.stderr.write(f"Skipped {rows:,} of the tag rows. {error.messages[0]}")
        return [(item, name) for item, name in tags if name not in refused]


def _required_file(folder: Path, name: str) -> Path:
    if path := find_file(folder, name):
        return path
    raise DatasetError(f"{folder} is not a folder with {name}.csv or {name}.csv.gz in it.")


def _favourites_file(folder: Path, choice: str | None) -> Path | None:
    if choice is None:
        return find_file(folder, "favourites") or find_file(folder, "train")
    return None if choice == "none" else _required_file(folder, choice)


def _empty_the_blog() -> None:
    Post.objects.all().delete()
    Tag.objects.filter(links=None).delete()
    User.objects.filter(groups__name=READERS_GROUP).delete()


def _create_posts(posts: dict[int, Post]) -> None:
    Post.objects.bulk_create(posts.values(), batch_size=BATCH_SIZE)
    # The posts brought their own ids, so the next one written in the admin must start past them.
    connection = connections[router.db_for_write(Post)]
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Post]):
            cursor.execute(statement)


def _create_readers(favourites: list[FavouriteRow]) -> dict[str, User]:
    """An account for each user id, which nobody can log in to until it is given a password."""
    names = {reader: f"reader-{reader}" for reader, _, _ in favourites}
    accounts = User.objects.using(router.db_for_write(User)).filter(username__startswith="reader-")
    if taken := set(names.values()).intersection(accounts.values_list("username", flat=True)):
        raise CommandError(
            f"The account {min(taken)} exists already. Add --replace if it was imported, "
            "or else rename it."
        )
    new = [User(username=name, password=UNUSABLE_PASSWORD_PREFIX) for name in names.values()]
    User.objects.bulk_create(new, batch_size=BATCH_SIZE)
    # Read back, since MySQL does not return the ids of a bulk insert.
    saved = {user.username: user for user in accounts.only("username")}
    readers = {reader: saved[name] for reader, name in names.items()}
    group, _ = Group.objects.get_or_create(name=READERS_GROUP)
    membership = User.groups.through
    members = [membership(user_id=user.pk, group_id=group.pk) for user in readers.values()]
    membership.objects.bulk_create(members, batch_size=BATCH_SIZE)
    return readers
