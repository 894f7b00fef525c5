"""Charts that take domain values and follow the window's palette."""
