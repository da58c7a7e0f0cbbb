"""Pure maths on arrays and tensors.

Shape letters: N images, C channels, H rows, W columns, T thresholds.
A *target* is a (H, W) uint8 array of 0 (sound), `CRACK` and `IGNORE`.
"""

CRACK = 1
IGNORE = 255

Shape = tuple[int, int]  # Rows and columns.
