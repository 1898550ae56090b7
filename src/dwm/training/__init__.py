"""The training loop, resuming it, and what it leaves: a checkpoint."""
