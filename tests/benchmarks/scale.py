"""From a thousand items to a million: the command, the template tags and the admin."""

from contextlib import ExitStack
from functools import partial
from statistics import median

from tests.benchmarks.report import RECOMPUTE, call, cost_of, full_run, in_turn, table, times
from tests.sandbox.site import new_site

SIZES = (1000, 100_000, 1_000_000)


def run(options):
    for database, server in options.servers.items():
        if database == "MariaDB" or not options.only.search(database):
            continue
        with ExitStack() as stack:
            sites = [stack.enter_context(new_site(server)) for _ in SIZES]
            for site, items in zip(sites, SIZES, strict=True):
                sizes = {"items": items, "users": items // 10, "favourites": 5 * items}
                site.call("tests.sandbox.data.generate", **sizes)
                site.python(*RECOMPUTE)
                site.call(f"{__name__}.publish")
                site.python(*RECOMPUTE, "--changed")  # Compiles the kernels that only it needs.
            table(
                [f"Items, {database}", "1,000", "1,000,000", "ratio"], _pages(sites[::2], options)
            )
            # Last, since the shards leave most lists missing.
            table(
                [f"Items, {database}", "100,000", "1,000,000", "ratio"], _runs(sites[1:], options)
            )


def _runs(sites, options):
    def after_a_new_post(site):
        site.call(f"{__name__}.publish")
        return cost_of(site, *RECOMPUTE, "--changed")

    def first_shard(site):
        site.call("tests.benchmarks.inside.empty_store")  # As for the whole command.
        return cost_of(site, *call(f"{__name__}.shard", number=1))

    cases = {
        "whole command, empty store": lambda site: full_run(site, options),
        "again, nothing changed": lambda site: cost_of(site, *RECOMPUTE),
        "`--changed`, one new post": after_a_new_post,
        "`--changed`, nothing to do": lambda site: cost_of(site, *RECOMPUTE, "--changed"),
        "`evaluate_recommendations`": lambda s: cost_of(
            s, "-m", "django", "evaluate_recommendations"
        ),
        "Celery, first shard of ten": first_shard,
        "Celery, a later shard": lambda site: cost_of(site, *call(f"{__name__}.shard", number=2)),
    }
    for name, case in cases.items():
        rounds = options.rounds if name.startswith("whole") else 1
        small, large = in_turn([partial(case, site) for site in sites], rounds)
        yield name, small, large, times(large.seconds, small.seconds)


def _pages(sites, options):
    def tags(site, seed, cached=True):
        return site.call("tests.benchmarks.inside.time_template_tags", seed=seed, cached=cached)

    timers = [tags, lambda site, seed: site.call(f"{__name__}.time_admin")]
    if sites[0].url.startswith("sqlite"):
        timers.append(partial(tags, cached=False))
    for timer in timers:
        rounds = [[timer(site, seed) for site in sites] for seed in range(options.rounds)]
        for name in rounds[0][0]:
            small, large = (median(each[size][name] for each in rounds) for size in (0, 1))
            yield name, f"{small * 1000:.3g} ms", f"{large * 1000:.3g} ms", times(large, small)


def publish():
    from tests.sandbox.models import Item

    Item.objects.create(title="w150 w900 w4000").tags.add("3", "40", "500")


def shard(number):
    """What a Celery worker does for one task."""
    from django_jaccard_rec.db.keys import type_id
    from django_jaccard_rec.models import Run
    from django_jaccard_rec.pipeline.runs.shards import run_shard
    from django_jaccard_rec.registry import recommender_for
    from tests.sandbox.models import Item

    whole, _ = Run.objects.get_or_create(model_id=type_id(Item), shard=Run.WHOLE, shards=10)
    run_shard(recommender_for(Item), whole.pk, number, None)


def time_admin():
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from django_jaccard_rec.models import Run, Tag
    from tests.benchmarks.inside import median_seconds

    def url(name, *arguments):
        return reverse(f"admin:jaccard_rec_{name}", args=arguments)

    def get(address):
        response = client.get(address)
        assert response.status_code == 200, address
        assert "cannot be shown" not in response.text, address

    client = Client()
    client.force_login(
        User.objects.get_or_create(username="boss", is_staff=True, is_superuser=True)[0]
    )
    run = Run.objects.filter(full=True, shards=1).latest("pk")
    hit, commonest = (
        run.statistics["recommended"]["most_listed"][0][0],
        Tag.objects.get(name="1").pk,
    )
    pages = {
        "overview": url("score_changelist"),
        "search": url("score_changelist") + "?model=sandbox.item&q=w49999",
        "an item's list": url("score_of", "sandbox.item", hit),
        "a user's lists": url("score_of", "auth.user", 1),
        "tags": url("tag_changelist"),
        "the commonest tag": url("tag_change", commonest),
        "deleting it": url("tag_delete", commonest),
        "favourites": url("favourite_changelist"),
        "runs": url("run_changelist"),
    }
    return {f"admin: {name}": median_seconds(get, [address] * 3) for name, address in pages.items()}
