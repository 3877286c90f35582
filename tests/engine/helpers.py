import numpy as np

from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.search import Search
from django_jaccard_rec.engine.sets import Sets, starts_for
from django_jaccard_rec.engine.streams import Texts, tokens_of
from django_jaccard_rec.engine.threads import in_batches
from django_jaccard_rec.engine.weighing import FeatureTerms


def as_terms(rows):
    """Sets of anything, or lists of words with `None` between phrases. Case is not in a stem."""
    numbers = {None: 0}
    members = [numbers.setdefault(term, len(numbers)) for row in rows for term in row]
    sets = Sets(starts_for(np.array(list(map(len, rows)), int)), np.array(members, np.int32))
    if not any(isinstance(row, list) for row in rows):
        return sets
    spellings, known = ["", *list(numbers)[1:]], {"": -1}
    stems = np.array([known.setdefault(w.lower(), len(known)) for w in spellings], np.int32)
    return Texts(tokens_of(sets, stems), stems, spellings)


def space_of(features, scoring, partitions=None, **options):
    terms = [FeatureTerms(weight, as_terms(rows)) for weight, rows in features]
    partitions = np.array(partitions or [0] * len(features[0][1]), np.int32)
    return ItemSpace(terms, partitions, scoring, **options)


def search(space, length, first_paired=None, threads=1, every=1):
    """{owner: [(row, score), ...]}"""
    owners = np.arange(0, len(space.scorer.copies), every)
    searcher = Search(space.scorer, len(owners), first_paired)

    def work(batch, scratch):
        return searcher.fill(Lists.empty(batch, length), scratch)

    return {
        owner: [(row, score) for row, score in zip(rows, scores, strict=True) if row >= 0]
        for lists in in_batches(work, searcher.new_scratch, owners, threads)
        for owner, rows, scores in zip(*(each.tolist() for each in lists[:3]), strict=True)
    }
