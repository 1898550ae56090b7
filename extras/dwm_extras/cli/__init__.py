"""What the extras add to the `dwm` command."""
