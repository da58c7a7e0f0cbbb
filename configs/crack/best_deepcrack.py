# Our most accurate recipe for DeepCrack-DB on a CPU: the small model, longer. Test it with --tta.
_base_ = "lite_deepcrack.py"

train_cfg = dict(max_epochs=9)
tta_model = dict(scales=[0.75, 1.0, 1.25], symmetries=[0, 3, 5, 6])
