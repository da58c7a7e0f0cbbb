"""Correcting a survey in a browser."""
