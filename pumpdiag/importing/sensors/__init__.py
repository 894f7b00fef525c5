"""Historian and logger exports: `layout` plans how to read a table, and `samples` reads it."""
