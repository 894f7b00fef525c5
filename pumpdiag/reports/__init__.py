"""Results to workbooks and CSV files."""
