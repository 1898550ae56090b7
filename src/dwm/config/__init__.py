"""params.yaml: its schema, reading it, and its three scales."""
