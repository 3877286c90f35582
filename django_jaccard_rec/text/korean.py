"""Korean writes a noun and its particles as one word. Snowball has no stemmer for it."""

_AFTER_CONSONANT = ["으로", "이나", "이다", "이라는", "은", "을", "이", "과"]
_AFTER_VOWEL = ["라는", "는", "를", "가", "와"]
_ANYWHERE = ["에서", "에게", "한테", "부터", "까지", "처럼", "보다", "입니다", "에"]
# Many short nouns end like these, such as 회의 and 포도, so they need two syllables before them.
_AFTER_TWO = ["합니다", "했다", "한다", "하다", "하는", "하기", "하고", *"의도만로들"]
PARTICLES = frozenset(_AFTER_CONSONANT + _AFTER_VOWEL + _ANYWHERE + _AFTER_TWO)


def without_particles(word: str) -> str:
    """The word's stem. It strips all it can, so 고양이 and 고양이를 both give 고양."""
    for cut in range(max(1, len(word) - 3), len(word)):
        stem, ending = word[:cut], word[cut:]
        ends_in_consonant = (ord(stem[-1]) - ord("가")) % 28
        if (
            ending in (_AFTER_CONSONANT if ends_in_consonant else _AFTER_VOWEL)
            or ending in _ANYWHERE
            or (ending in _AFTER_TWO and len(stem) > 1)
        ):
            return without_particles(stem)
    return word
