"""MTBF, availability, cost, the Weibull fit, the trend and the ranking of pumps."""
