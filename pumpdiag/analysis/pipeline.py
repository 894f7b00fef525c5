"""The learning steps, in the wizard's order."""

from pumpdiag.analysis.clustering import cluster
from pumpdiag.analysis.decisions import carry_decisions
from pumpdiag.analysis.preprocessing import preprocess
from pumpdiag.analysis.reviewing import review
from pumpdiag.analysis.training import train

__all__ = ["carry_decisions", "cluster", "preprocess", "review", "train"]
