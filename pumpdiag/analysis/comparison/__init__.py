"""What changed between two periods, and whether each repair worked."""
