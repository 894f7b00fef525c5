"""The learning steps, in the wizard's order."""

from pumpdiag.analysis.patterns.clustering import cluster
from pumpdiag.analysis.patterns.decisions import carry_decisions
from pumpdiag.analysis.patterns.review import review
from pumpdiag.analysis.preparation.preprocessing import preprocess
from pumpdiag.analysis.training import train

__all__ = ["carry_decisions", "cluster", "preprocess", "review", "train"]
