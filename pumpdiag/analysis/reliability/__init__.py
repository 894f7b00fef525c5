"""MTBF, availability and the Weibull fit."""
