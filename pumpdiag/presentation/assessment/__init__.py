"""From a pump's results to its condition, the reason and the action to take."""
