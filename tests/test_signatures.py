"""Documentation tools and some decorators evaluate annotations."""

import inspect

import pytest

from django_jaccard_rec import cleanup, features, forms, recommenders, registry, shortcuts


def functions_in(namespace):
    for _, member in inspect.getmembers(namespace):
        if getattr(member, "__module__", "").startswith("django_jaccard_rec"):
            if inspect.isclass(member):
                yield from filter(inspect.isfunction, vars(member).values())
            elif inspect.isfunction(member):
                yield member


@pytest.mark.parametrize("module", [cleanup, features, forms, recommenders, registry, shortcuts])
def test_every_signature_can_be_read(module):
    assert list(map(inspect.signature, functions_in(module)))
