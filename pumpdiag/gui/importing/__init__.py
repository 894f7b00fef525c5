"""Seeing and correcting how a file is read, and editing the failures that it gave."""
