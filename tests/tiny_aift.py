_base_ = ["../configs/_base_/models/aift.py", "../configs/_base_/datasets/_sound_patches.py"]

model = dict(patch_size=32, width=4)
train_dataloader = dict(_base_.patch_loader, batch_size=8, num_workers=0)
train_dataloader["dataset"].update(patch_size=32, patches_per_photo=10)
train_cfg = dict(max_epochs=2, critic_steps=3)
