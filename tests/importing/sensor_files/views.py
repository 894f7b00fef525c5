"""What was read, in forms that are easy to compare."""

import pandas as pd


def values(file, pump=0):
    """By tag, with None for a missing sample."""
    return {
        tag: [None if pd.isna(value) else value for value in column.tolist()]
        for block in file.pumps[pump].blocks
        for tag, column in block.values.items()
    }


def times(file, tag=None):
    block = next(block for block in file.pumps[0].blocks if tag is None or tag in block.values)
    return [str(time) for time in pd.DatetimeIndex(block.times)]


def findings(file):
    return {finding.code: finding.text for finding in file.findings}
