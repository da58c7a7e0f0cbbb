"""A results folder on disk: the run, predictions, corrections and records."""
