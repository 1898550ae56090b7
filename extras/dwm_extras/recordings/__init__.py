"""Other people's recordings and Gymnasium environments, and what a model has learned of them.

The study's own tasks never import it.
"""
