"""Fitting a trained model to a changed world, from a little experience of it."""
