"""The fleet as its manager sees it: the overview, the work list and what has changed."""
