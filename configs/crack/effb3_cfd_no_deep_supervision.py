# One of the paper's ablations.
_base_ = "effb3_cfd.py"

model = dict(auxiliary_head=None)
