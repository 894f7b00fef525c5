"""The back-test, and the figures that it gives."""
