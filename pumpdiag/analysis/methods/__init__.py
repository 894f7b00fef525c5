"""The methods of warning, behind one protocol."""
