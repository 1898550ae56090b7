"""One reader for each format of recording, behind `base.Reader`."""
