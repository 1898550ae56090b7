"""CEM, the cases it is tested on, the controls, and the evaluation loop."""
