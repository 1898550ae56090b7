"""One reader for each format of recording, behind `dwm.data.readers.base.Reader`."""
