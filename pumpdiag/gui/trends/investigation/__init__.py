"""The tools of Trends for finding out why: overlays, X-Y plots, comparisons and formulas."""
