"""The world model: encoder, predictor, heads, and their checkpoint."""
