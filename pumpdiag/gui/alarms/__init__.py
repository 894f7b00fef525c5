"""The list of alarms, and the evidence for each."""
