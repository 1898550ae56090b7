"""The statistics of the extras' experiments."""
