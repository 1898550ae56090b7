"""Training objectives. DWM is all in dwm.py."""
