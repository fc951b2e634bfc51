"""The web page: one front end that reads records, served on loopback or written to a file."""
