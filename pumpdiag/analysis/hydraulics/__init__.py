"""Head, efficiency and energy from a pump's readings, set against its curve."""
