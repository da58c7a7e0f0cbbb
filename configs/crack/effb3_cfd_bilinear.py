# One of the paper's ablations.
_base_ = "effb3_cfd.py"

model = dict(decode_head=dict(upsampling="bilinear"))
