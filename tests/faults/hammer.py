"""Readers and writers at work during full runs."""

import json
import multiprocessing
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from random import Random

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from django_jaccard_rec.shortcuts import favourite, related_items, similar_users, unfavourite
from tests.faults import store
from tests.faults.jobs import DEADLINE, command, forked
from tests.sandbox.models import Item


def hammer(rounds, atomic_requests=False, transaction_mode=None, small_batches=True):
    if small_batches:
        store.write_in_small_batches()
    store.compute(store.SHORT)
    items = [item for item in Item.objects.order_by("pk")[:200] if related_items(item)]
    users = [user for user in User.objects.order_by("pk")[:50] if similar_users(user, Item)]
    connection.settings_dict["ATOMIC_REQUESTS"] = atomic_requests
    if transaction_mode and connection.vendor == "sqlite":
        connection.settings_dict["OPTIONS"]["transaction_mode"] = transaction_mode
    visitors = [_reader(items, users), _reader(items, users), _writer(items), _clicker(items)]

    counts = Counter()
    context = multiprocessing.get_context("fork")
    ready, stop = context.Barrier(len(visitors) + 1), context.Event()
    with ExitStack() as stack:
        jobs = [stack.enter_context(forked(partial(_visit, v, ready, stop))) for v in visitors]
        ready.wait(DEADLINE)
        for stored in islice(cycle([store.LONG, store.SHORT]), rounds):
            store.declare(stored)
            with command() as run:
                counts["runs"] += 1
                counts["failed runs"] += run.finish() != 0
        stop.set()
        for job in jobs:
            assert job.finish() == 0, job.output
            counts.update(json.loads(job.output.splitlines()[-1]))
    return counts


def _visit(visitor, ready, stop):
    random, counts = Random(), Counter(errors=0)
    ready.wait(DEADLINE)
    while not stop.is_set():
        try:
            visitor(random, counts)
        except Exception as error:
            counts.update(["errors", f"{visitor.__name__}: {error}"])
        time.sleep(0.005)
    print(json.dumps(counts))


def _reader(items, users):
    def read(random, counts):
        found = [related_items(random.choice(items))]
        if users:
            found.append(similar_users(random.choice(users), Item))
        counts["reads"] += len(found)
        counts["empty lists"] += found.count([])

    return read


# Writers take away only what they added, so no list has cause to turn empty.
def _writer(items):
    user, _ = User.objects.get_or_create(username="writer")

    def write(random, counts):
        item, tag = random.choice(items), f"hammered {random.randrange(50)}"
        random.choice([favourite, unfavourite])(user, item)
        random.choice([item.tags.add, item.tags.remove])(tag)
        counts["writes"] += 2

    return write


def _clicker(items):
    client = Client()
    client.force_login(User.objects.get_or_create(username="clicker")[0])

    def click(random, counts):
        url = reverse(f"jaccard_rec:{random.choice(['favourite', 'unfavourite'])}")
        response = client.post(url, {"model": "sandbox.item", "key": random.choice(items).pk})
        assert response.status_code == 302, response.status_code
        counts["clicks"] += 1

    return click
