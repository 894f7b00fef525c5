"""What the API's functions do, on a project that is open."""
