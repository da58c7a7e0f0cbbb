"""Photos, masks and polygons in; maps and masks out."""
