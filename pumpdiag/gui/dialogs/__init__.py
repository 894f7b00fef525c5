"""Dialogs that take and return plain values."""
