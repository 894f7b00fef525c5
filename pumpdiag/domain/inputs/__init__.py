"""What files hold, and the readings that analysis takes."""
