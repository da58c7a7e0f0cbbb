# A few minutes on two CPU cores. Not the paper's recipe: small networks, patches relative to
# their own mean, and a head that looks for dark lines. docs/aift.md says what each part adds.
_base_ = "aift_cfd.py"

model = dict(
    patch_size=48,
    width=8,
    contrast=0.125,
    reconstruction_weight=300,  # At 0.1, the critics' gradients drown it.
    decode_head=dict(type="LineDivergenceHead", steepness=4, false_alarms=0.0005),
)
train_dataloader = dict(batch_size=32, dataset=dict(patch_size=48, margin=10))
train_cfg = dict(max_epochs=3, critic_steps=2)
optim_wrapper = dict(optimizer=dict(lr=5e-4))
