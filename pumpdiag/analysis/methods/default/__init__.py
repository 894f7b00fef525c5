"""The default method: departures from healthy running, their patterns, and alarms from them."""
