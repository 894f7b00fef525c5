"""The five steps from readings to a model in use."""
