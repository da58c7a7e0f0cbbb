"""Whole folders: from photos or masks to files, measurements and a report."""
