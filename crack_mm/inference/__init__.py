"""From pixels to probabilities: the model card, its files, the back ends and the pipeline."""
