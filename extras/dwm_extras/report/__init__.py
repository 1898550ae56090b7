"""The extras' tables and figure."""
