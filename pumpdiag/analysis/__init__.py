"""Readings to patterns, alarms, health states and reliability figures."""
