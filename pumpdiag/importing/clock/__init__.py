"""Puts the stored samples of a pump, from all its files, on one clock."""
