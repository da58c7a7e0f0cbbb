"""From a mask to cracks: centre lines, widths and the scale on the ground."""
