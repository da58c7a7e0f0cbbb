# One of the paper's ablations.
_base_ = "effb3_cfd.py"

model = dict(backbone=dict(pretrained=False))
