# Our most accurate recipe for CFD on a CPU: the small model in all eight views. Test it with --tta.
# Larger networks and longer schedules did no better on held-out training photos.
_base_ = "lite_cfd.py"

tta_model = dict(scales=[1.0], symmetries=list(range(8)))
