import os
import pty
import re
import termios
from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.factories import PostFactory
from tests.sandbox.site import Site

COMMAND = ("-m", "django", "recompute_recommendations")


def recompute(*arguments, **options):
    out = StringIO()
    call_command("recompute_recommendations", *arguments, stdout=out, stderr=out, **options)
    return out.getvalue()


@pytest.fixture
def posts(db):
    for post in PostFactory.create_batch(3):
        post.tags.add("django")


def test_a_log_gets_a_plain_line_for_each_stage_and_a_summary(posts):
    first, *stages, last = recompute("testapp.Post").splitlines()

    assert first == "testapp.Post: full run"
    assert all(re.fullmatch(r"  [a-z, -]+ \d+ +[\d.]+ s(  3 lists written)?", s) for s in stages)
    assert re.fullmatch(r"testapp.Post: 3 lists written in [\d.]+ s", last)


def test_verbosity_0_is_silent(posts):
    assert recompute(verbosity=0) == recompute("--changed", verbosity=0) == ""


def test_a_terminal_gets_bars(site):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with site.start(*COMMAND, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)

    assert process.returncode == 0
    assert re.search(rb"\r  related items: +\d+%\|", shown)
    assert b"lists written in" in shown.splitlines()[-1]


def test_with_nothing_changed_neither_numpy_nor_numba_is_imported(site):
    def imports(*arguments):
        with site.start("-X", "importtime", *COMMAND, *arguments) as process:
            out, log = process.communicate()
        return out, set(re.findall(r"\| +(numpy|numba|tqdm)$", log, re.MULTILINE))

    assert imports()[1] == {"numpy", "numba"}
    assert imports("--changed") == ("sandbox.Item: nothing has changed\n", set())


def test_a_new_process_loads_what_the_last_one_kept(site):
    site.call("tests.faults.keeping.loads_in_a_run", changed=False)

    assert site.call("tests.faults.keeping.loads_in_a_run", changed=True) == [True]


def test_sqlite_may_be_named_by_a_uri(tmp_path):
    site = Site(f"sqlite:///file:{tmp_path}/site.sqlite3%3Fmode=rwc")
    script = (
        "import django; django.setup(); from django_jaccard_rec.db.locks import *\n"
        "with try_lock('one'): print(is_held('one'), is_held('other'))"
    )

    assert site.python("-c", script) == "True False\n"
    assert (tmp_path / "site.sqlite3-locks" / "one").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Post"], "Write it as app_label.Model"),
        (["testapp.Post", "blog.Nothing"], "'blog.Nothing' is not a model"),
        (["auth.Group"], "auth.Group has no recommender"),
        (["--threads", "0"], "1 or more, got '0'"),
        (["--changed", "--watch"], "not allowed with"),
        (["--changed", "--shard", "1/2"], "not allowed with"),
        *((["--shard", bad], f"not '{bad}'") for bad in ["", "2", "0/2", "3/2", "1/1001"]),
    ],
)
def test_bad_arguments_are_refused_before_any_work(arguments, message):
    with pytest.raises(CommandError, match=message):
        recompute(*arguments)


def test_compiled_kernels_are_loaded_without_numbas_compiler(site):
    site.manage("recompute_recommendations")
    with site.start("-X", "importtime", *COMMAND) as process:
        out, log = process.communicate()
    assert "full run" in out
    assert process.returncode == 0
    assert "numba.core.caching" in log
    assert "numba.np.linalg" not in log
