"""Offline pump failure diagnosis. Programs use `pumpdiag.api`."""

__version__ = "0.2.0"
