"""The words that join a letter to its cue word: "b as in boy"."""

CUE_LINKS: dict[tuple[str, ...], float] = {
    ("as", "in"): 6,
    ("like", "in"): 0,
    ("for",): 4,
    ("like",): 1,
    ("as",): 0,
}
"""With the weight that the recognizer gives each. One of 0 is understood, but not listened for.

A link stands before any shorter one that it begins with.
"""
