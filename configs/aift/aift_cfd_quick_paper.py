# The paper's own design, at the quick recipe's size and budget.
_base_ = "aift_cfd_quick.py"

model = dict(contrast=None, reconstruction_weight=0.1, decode_head=dict(type="DivergenceHead"))
