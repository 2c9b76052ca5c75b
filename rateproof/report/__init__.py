"""What reports share: charts, and the writing of files."""
