# Adapts the general model to crack-free photos of your site, on which it paints cracks.
# crack-mm train label_free --data-root DIR
_base_ = "finetune.py"

own_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomView", size=256, zoom=(0.5, 1.6)),
    dict(type="RandomLighting", brightness=30, contrast=(0.7, 1.4), noise=3),
    dict(type="PaintFractures", prob=0.5, width=(1, 20)),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    dataset=dict(
        datasets=[
            dict(type="CrackFreeDataset", share=33, pipeline=own_pipeline),
            *_base_.generated_data,
        ]
    )
)
