# The same baseline without the search for lines.
_base_ = "median_cfd.py"

model = dict(
    decode_head=dict(type="DivergenceHead", darker_only=True, smoothing=1.5),
)
