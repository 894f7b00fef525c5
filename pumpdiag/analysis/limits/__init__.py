"""Limits that a running pump must keep within. They need no model and no history."""
