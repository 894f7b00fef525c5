"""Failure logs: a row per notification, work order or hand-kept entry."""
