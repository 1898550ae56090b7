"""What only the files of earlier releases need. tests/release has some of each."""
