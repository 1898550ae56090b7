"""The base that every layer may use: errors, seeds, settings and files."""
