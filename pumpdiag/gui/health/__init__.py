"""Health states, outages and reliability figures."""
