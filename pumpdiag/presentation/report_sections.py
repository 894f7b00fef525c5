"""The supporting sheets that a report can have."""

SECTIONS = {
    "alarms": "Alarms",
    "trends": "Trends",
    "performance": "Performance",
    "failures": "Failures",
    "patterns": "Patterns",
    "model": "Model",
    "sensors": "Sensor ranking",
    "quality": "Data quality",
    "provenance": "Provenance",
}
"""Each one's key in `ReportOptions.sections`, and its title."""

CONTENTS = {
    "alarms": "Each alarm with its evidence, and the engineer's verdicts and notes",
    "trends": "The tags that matter and the diagnosis over time, with failures marked",
    "performance": "Head, efficiency and energy against the curve, where the tags allow",
    "failures": "Failures, recovery durations and reliability figures",
    "patterns": "The patterns of running, their PF-IFF scores and the engineer's review",
    "model": "The track record, and the comparison with other models",
    "sensors": "The tags that tell most",
    "quality": "Each tag's grade, gaps and instrument faults",
    "provenance": "Version, settings and input files, to reproduce the result",
}
