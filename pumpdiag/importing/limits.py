"""Sizes past which a file is refused. Each is far above real use."""

MAX_COLUMNS = 5_000
MAX_TAGS = 5_000
MAX_SAMPLES = 2_000_000_000
MAX_LINE_BYTES = 1_000_000
MAX_UNPACKED_WORKBOOK_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_WHOLE_TABLE_ROWS = 1_000_000
"""For tables that are held whole as text, such as failure logs."""
