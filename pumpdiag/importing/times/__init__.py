"""Dates and times, however they are spelled."""
