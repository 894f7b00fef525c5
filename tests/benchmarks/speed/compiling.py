"""Imports all that the timed programs will, so that none of them is charged for compiling it."""

import pkgutil
from importlib import import_module

import pumpdiag

if __name__ == "__main__":
    import_module("tests.benchmarks.notebook_baseline")
    for module in pkgutil.walk_packages(pumpdiag.__path__, "pumpdiag."):
        import_module(module.name)
