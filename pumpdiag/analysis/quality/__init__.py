"""How far the tags, their units and the failure log can be trusted."""
