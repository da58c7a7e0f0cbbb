# Keeps the phase of the lowest frequencies, so that shading can be restored.
_base_ = "aift_cfd_quick_reconstruction.py"

model = dict(phase_radius=2)
