from tests.faults import watching
from tests.faults.conftest import needs_a_server


def test_it_gives_new_items_lists_and_takes_up_another_runs_results(play):
    assert play(watching.take_up_another_run) is True


@needs_a_server
def test_it_replaces_a_dead_connection(play):
    counts = play(watching.outlive_outages, rounds=2)

    assert counts == {"outages survived": 2, "reported": 2}


@needs_a_server
def test_it_survives_a_database_restart(private):
    play, _, server = private

    counts = play(watching.outlive_outages, rounds=1, server=server)

    assert counts == {"outages survived": 1, "reported": 1}


def test_it_takes_turns_with_full_runs_and_shards(play):
    counts = play(watching.share_with_nightly_runs, rounds=1)

    assert counts == {"turns each": 4, "full runs by the watcher": 0, "errors": 0}


def test_sigterm_lets_it_finish_the_run_in_hand(play):
    found = play(watching.stop_in_mid_run, signals=1)

    assert found.pop("new") > 0
    assert found == {"exit code": 0, "says": "Stopped.", "run": "succeeded", "old": 0, "broken": 0}


def test_a_second_signal_stops_it_at_once(play):
    found = play(watching.stop_in_mid_run, signals=2)

    assert found["says"].startswith("CommandError: Interrupted.")
    assert found["old"] > 0
    assert (found["exit code"], found["run"], found["broken"]) == (130, "failed", 0)
