import pytest

from tests.faults import hammer, kills, outages, overlaps, store
from tests.faults.conftest import URL, needs_a_server
from tests.faults.readonly import run_read_only


@pytest.mark.parametrize("aimed", [False, True])
def test_killed_runs_leave_whole_lists_and_no_lock(play, aimed):
    counts = play(kills.kill_runs, rounds=3, aimed=aimed)

    assert counts.pop("with old and new lists mixed") == 3 or not aimed
    assert counts == {
        "kills": 3,
        "shown as failed in the admin": 3,
        "fewer lists recorded than written": 0,
        "broken lists": 0,
        "links lost": 0,
        "next run held up": 0,
        "next run wrong": 0,
        "not recorded as failed": 0,
    }


def test_a_run_killed_while_it_keeps_its_data_leaves_nothing_behind(play):
    assert play(kills.kill_while_keeping, rounds=6) == {
        "kills": 6,
        "with a file begun": 6,
        "next run wrong": 0,
        "the run after that a full one": 0,
        "files left over": 0,
    }


def test_runs_started_together_take_turns(play):
    counts = play(overlaps.start_together, rounds=3)

    del counts["waited"]
    assert counts == {"runs": 10, "failed": 0, "wrong results": 0, "overlaps": 0}


@needs_a_server
@pytest.mark.parametrize("isolation", overlaps.ISOLATION_LEVELS)
def test_shards_that_write_at_one_moment_all_succeed(play, isolation):
    found = play(overlaps.write_in_step, isolation=isolation)

    assert found == {"failures": [], "right lists": True}


def test_a_paused_run_keeps_its_turn(play):
    counts = play(overlaps.pause_the_older_run, rounds=2)

    assert counts == {"left with a message": 2, "failed": 0, "newer lists overwritten": 0}


def test_a_run_that_lost_its_lock_cannot_overwrite_a_newer_one(play):
    counts = play(overlaps.overtake_the_older_run, rounds=2)

    assert counts == {"refused": 2, "not recorded as failed": 0, "newer lists overwritten": 0}


def test_a_run_that_withdraws_costs_no_full_run(play):
    assert play(overlaps.meet_a_withdrawing_run) == "sandbox.Item: changes only"


@pytest.mark.skipif(not URL.startswith("sqlite"), reason="servers have many writers")
def test_a_run_outwaits_the_sites_writes(play):
    assert play(overlaps.outwait_a_long_write) == {"finished": True, "timeout afterwards": 50}


def test_a_change_during_a_run_is_not_lost(play):
    picked_up = play(overlaps.change_during_a_run)

    assert picked_up == {"full": True, "--changed": True, "--shard 1/2": True}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"atomic_requests": True},
        {"atomic_requests": True, "transaction_mode": "IMMEDIATE"},
    ],
    ids=str,
)
def test_the_site_works_during_a_run(play, options):
    counts = play(hammer.hammer, rounds=2, **options)

    assert min(counts.pop(name) for name in ("reads", "writes", "clicks")) > 0
    assert counts == {"runs": 2, "failed runs": 0, "errors": 0, "empty lists": 0}


def assert_contained(counts, faults):
    assert counts.pop("old lists kept") > 0
    assert counts == {
        "faults": faults,
        "exit code 1": faults,
        "clear errors": faults,
        "other model processed": faults,
        "broken lists": 0,
        "not recorded as failed": 0,
        "next run wrong": 0,
    }


@needs_a_server
def test_a_lost_connection_fails_one_model(play):
    assert_contained(play(outages.lose_the_connection, rounds=2), 2)


def test_an_exception_in_get_queryset_fails_one_model(play):
    assert_contained(play(outages.raise_in_get_queryset), 1)


def test_a_full_disk(private):
    play, folder, server = private

    counts = play(outages.fill_the_disk, folder=folder, server=server)

    assert ("could not extend" if URL.startswith("postgres") else "full") in counts.pop("message")
    assert counts.pop("old lists kept") > 0
    # MariaDB can lose the row that it was growing when space ran out, even in a plain update.
    assert counts.pop("missing lists") <= (1 if URL.startswith("mysql") else 0)
    assert counts == {
        "missing after the next run": 0,
        "faults": 1,
        "exit code 1": 1,
        "clear errors": 1,
        "broken lists": 0,
        "links lost": 0,
    }


@pytest.mark.skipif(not URL.startswith("sqlite"), reason="slow, and no concern of the database")
def test_a_read_only_install_and_home(site):
    found = run_read_only(site)

    assert found.pop("lists") > 0
    assert found == {"read-only": True, "run": "succeeded"}


def test_damage_would_be_noticed(play):
    assert play(store.count_deliberate_damage) == 3
