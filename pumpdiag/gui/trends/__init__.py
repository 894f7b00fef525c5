"""The time-series view, and editing a pump's history on it."""
