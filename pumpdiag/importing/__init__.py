"""Files in, readings and failures out."""
