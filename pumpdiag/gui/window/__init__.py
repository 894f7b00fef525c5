"""The main window: its frame, and the commands on its menus."""
