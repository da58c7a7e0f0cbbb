# The default model, from generated images and openly licensed photos.
# crack-mm train general --data-root DIR
_base_ = [
    "../_base_/models/general.py",
    "../_base_/datasets/general.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

model = dict(replay=dict(repeats=2, capacity=5000))  # The kept crops take about 5 GB.
train_dataloader = dict(
    batch_size=4,  # New crops. The replayed ones join them.
    batch_sampler=dict(type="TotalBatchSampler"),
    num_workers=1,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler"),
    dataset=dict(
        type="MixedDataset", length=2000, datasets=_base_.generated_data + _base_.open_data
    ),
)
train_cfg = dict(max_epochs=12)
optim_wrapper = dict(
    optimizer=dict(type="ConvMuon", lr=3e-3, weight_decay=0.05), clip_grad=dict(max_norm=1)
)
param_scheduler = [dict(_base_.param_scheduler[0], pct_start=0.03, anneal_strategy="linear")]
tta_model = dict(type="MultiScaleTTA", scales=[1.0], symmetries=[0, 3, 5, 6])
credits = (
    "Trained on generated images and on CrackSC (Guo et al., MIT licence), METU's concrete tiles "
    "(Özgenel, doi:10.17632/5y9wdsg2zt.2, CC BY 4.0), SDNET2018 (Maguire, Dorafshan and Thomas, "
    "doi:10.15142/T3TD19, CC BY 4.0) and Poly Haven's textures (CC0). The encoder is DINOv2-small "
    "(Meta AI, Apache-2.0)."
)
