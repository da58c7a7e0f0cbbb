"""Generated pavement and cracks, for the demo and the tests."""
