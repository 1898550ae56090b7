"""Figures, tables and the PDF, all from paper/numbers.json."""
