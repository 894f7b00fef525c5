"""The PF-IFF paper as published, where it differs from the default method."""
