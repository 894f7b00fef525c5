"""What tags measure and which pumps they belong to, guessed from their names."""
