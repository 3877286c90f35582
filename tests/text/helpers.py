from django_jaccard_rec.features import Words
from django_jaccard_rec.pipeline.data.texts import BREAK, Lexicon


def split(text, language="en", **options):
    """(spelling, stem's hash or None) for each word, and ("|", None) where phrases end."""
    lexicon = Lexicon(Words("body", **options))
    words = lexicon.split([(1, 0, language, text)]).words
    stems, codes = lexicon.stems, lexicon.codes
    return [
        ("|", None)
        if stem == BREAK
        else (lexicon.spellings[word], codes[stem] if stem >= 0 else None)
        for word, stem in zip(words, stems[words], strict=True)
    ]


def counted(text, language="en", **options):
    """The words that count, as they were typed."""
    return " ".join(word for word, stem in split(text, language, **options) if stem is not None)


def stems(text, language="en", **options):
    return {stem for _, stem in split(text, language, **options)} - {None}


def phrases(text, language="en"):
    """The runs of words that no punctuation or block end interrupts."""
    runs = " ".join(word for word, _ in split(text, language)).split("|")
    return [run.strip() for run in runs if run.strip()]
