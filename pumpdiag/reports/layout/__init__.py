"""Cells, tables and sheets: how anything is placed in a workbook."""
