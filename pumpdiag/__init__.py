"""Offline pump failure diagnosis. Programs use `pumpdiag.api`."""

__version__ = "0.1.0"
