"""Each case runs in a new process, since any other thread rules the second interpreter out."""

import os
import sys
import tempfile
import threading
from concurrent import interpreters
from importlib import import_module
from pathlib import Path

import pytest
from django.utils.safestring import SafeString

from django_jaccard_rec.features import Words
from django_jaccard_rec.pipeline.data import texts
from django_jaccard_rec.pipeline.data.look_ahead import one_ahead
from tests.sandbox.site import Site

in_a_new_process = Site("sqlite://:memory:").call
WHERE = "from concurrent import interpreters\ndef where(part): return interpreters.get_current().id"


def interpreters_used():
    """By a module that only this process's `sys.path` leads to."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "vendored.py").write_text(WHERE)
        sys.path.append(folder)
        return list(one_ahead(import_module("vendored").where, iter(range(3))))


def test_later_parts_go_to_a_second_interpreter_with_the_same_folders():
    assert in_a_new_process(interpreters_used) == [0, 1, 1]


def words_of_later_parts():
    texts._CHARACTERS_AT_ONCE, lexicon = 10, texts.Lexicon(Words("body"))
    text = SafeString("<p>Crème <!-- draft --> [rye](/loaves/)\ud800 パン</p>")
    _, words = lexicon.split([(n, 0, "en", text) for n in range(4)])
    return [lexicon.spellings[word] for word in words if lexicon.spellings[word]]


def test_markup_is_removed_there_too():
    assert in_a_new_process(words_of_later_parts) == ["Crème", "rye", "パン"] * 4


def status_of_a_child_forked_by_another_thread():
    def fork():
        reading.wait()
        if (child := os.fork()) == 0:
            os._exit(0)
        statuses.append(os.waitpid(child, 0)[1])

    reading, statuses, other = threading.Event(), [], threading.Thread(target=fork)
    other.start()
    for number in one_ahead(abs, iter(range(4))):
        if number == 1:
            reading.set()
            other.join()
    return statuses


def test_another_thread_may_fork_meanwhile():
    assert in_a_new_process(status_of_a_child_forked_by_another_thread) == [0]


def interpreters_after_an_error():
    texts._CHARACTERS_AT_ONCE = 3
    given = [(n, 0, ["no language"] if n == 3 else "en", "rye") for n in range(6)]
    with pytest.raises(TypeError, match="the item with the key 3") as kept:
        texts.Lexicon(Words("body")).split(given)
    assert kept.tb
    return len(interpreters.list_all())


def test_an_error_that_is_kept_leaves_no_interpreter():
    assert in_a_new_process(interpreters_after_an_error) == 1
