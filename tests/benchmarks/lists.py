"""Each way of reading a list, against a plain `related_items`."""

from tests.benchmarks.report import RECOMPUTE, table, times
from tests.sandbox.site import new_site


def run(options):
    for database, server in options.servers.items():
        rows = []
        for name, features, timer in [
            ("peps", ["tags", "text"], "time_reasons"),
            ("citeulike-a", ["tags", "title", "fans"], "time_readers"),
        ]:
            with new_site(server, features=features) as site:
                site.call("tests.sandbox.data.load", folder=str(options.data / name))
                site.python(*RECOMPUTE)
                seconds = site.call(f"{__name__}.{timer}")
            plain = next(iter(seconds.values()))
            rows += [
                [f"{name}: {n}", f"{s * 1000:.3g} ms", times(s, plain)] for n, s in seconds.items()
            ]
        table([f"Reading, {database}", "median", "ratio"], rows)


def time_reasons():
    from django.template import Context, Template

    from tests.benchmarks.inside import median_seconds, sample
    from tests.sandbox.models import Item

    def seconds(options):
        template = Template(f"{{% load jaccard_rec %}}{{% related_items item {options} %}}")
        return median_seconds(lambda item: template.render(Context({"item": item})), items)

    items = sample(Item, 500)
    return {"`{% related_items %}`": seconds(""), "with reasons": seconds("reasons=True")}


def time_readers():
    from django.contrib.auth.models import User

    from django_jaccard_rec import shortcuts
    from django_jaccard_rec.recommenders import register
    from django_jaccard_rec.registry import recommender_for
    from tests.benchmarks.inside import median_seconds, sample
    from tests.pipeline.helpers import recompute
    from tests.sandbox.models import Item

    main = type(recommender_for(Item))
    register(Item, name="other")(main)
    register(Item, name="grouped")(type("Grouped", (main,), {"same_as": "title"}))
    recompute("sandbox.Item:other", "sandbox.Item:grouped")
    items, users = sample(Item, 500), sample(User, 500)
    histories = [items[start : start + 20] for start in range(480)]
    cases = {
        "`related_items`": (shortcuts.related_items, items),
        "a named list": (lambda item: shortcuts.related_items(item, name="other"), items),
        "with `same_as`": (lambda item: shortcuts.related_items(item, name="grouped"), items),
        "`recommended_from`, 20 items": (shortcuts.recommended_from, histories),
        "`recommended_for`": (lambda user: shortcuts.recommended_for(user, Item), users),
        "`popular_items`": (lambda _: shortcuts.popular_items(Item), items),
        "`popular_items`, 7 days": (lambda _: shortcuts.popular_items(Item, days=7), items),
    }
    return {name: median_seconds(*case) for name, case in cases.items()}
