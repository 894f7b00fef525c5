"""Whether a pump is running or stopped."""
