"""The forms of a word, folded together (Jamoussi et al. 2003, section 4.3)."""

import functools

ENGLISH = "english"


def languages() -> list[str]:
    import snowballstemmer  # 4 MB, of no use to most lines

    return sorted(snowballstemmer.algorithms())


@functools.lru_cache(maxsize=1 << 16)
def base_form(phrase: str, language: str = ENGLISH) -> str:
    """The same for "show", "shows" and "showing". It is a key, and need not be a word."""
    import snowballstemmer

    # A stemmer keeps state while it works, so threads must not share one.
    return " ".join(snowballstemmer.stemmer(language).stemWords(phrase.split()))
