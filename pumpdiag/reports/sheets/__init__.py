"""What each sheet of the report holds."""
