# Our most accurate recipe for DeepCrack-DB on a CPU: all of B0, for longer. Test it with --tta.
_base_ = "lite_deepcrack.py"

load_from = None
model = dict(backbone=dict(groups=[1] * 5, in_channels=3), decode_head=dict(filters=[16, 32, 48]))
train_cfg = dict(max_epochs=20)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=3e-3)]
tta_model = dict(
    _delete_=True, type="MultiScaleTTA", scales=[0.75, 1.0, 1.25], symmetries=[0, 3, 5, 6]
)
