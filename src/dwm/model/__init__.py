"""The world model that LeWM and DWM share. Start at world_model.py.

The encoder, predictor and heads here are plain. `fast` has quicker forms of the same functions.
"""
