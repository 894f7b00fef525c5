"""Readings to windows: stops, gaps, healthy running and run-ups."""
