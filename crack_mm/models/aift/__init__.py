"""AIFT, of Yu et al., arXiv 2001.11175: cracks from sound pavement alone."""
