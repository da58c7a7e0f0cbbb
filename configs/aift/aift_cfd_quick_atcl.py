# The paper's ablation with the adversarial losses alone.
_base_ = "aift_cfd_quick.py"

model = dict(reconstruction_weight=0)
