"""Records in, statistics out. Nothing here imports torch or draws."""
