"""Tasks: physics, drawing, data policy and success, one file per family."""
