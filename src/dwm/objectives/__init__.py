"""Training objectives: LeWM's, DWM's, and the interface of a plug-in's."""
