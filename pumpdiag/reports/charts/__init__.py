"""The native Excel charts of the report."""
