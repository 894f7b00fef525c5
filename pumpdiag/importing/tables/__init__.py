"""Any supported file, as tables of cells."""
