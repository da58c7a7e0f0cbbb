"""Scoring protocols, the metric and result tables. Only `metric` imports the framework."""
