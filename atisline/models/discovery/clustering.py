"""The ways to find concepts. The command line imports this without numpy."""

from enum import StrEnum


class Clustering(StrEnum):
    BAYESIAN = "bayesian"
    K_MEANS = "k-means"
    FUZZY = "fuzzy"
