"""Work that is kept off the thread that draws the window."""
