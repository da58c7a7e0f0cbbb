"""From pixels to probabilities: one network, its back ends, tiles, and model files."""
