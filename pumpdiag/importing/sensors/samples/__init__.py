"""Reads a table's rows into samples, once its layout is known."""
