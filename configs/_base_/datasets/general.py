# What the general model learns from. Folders are below --data-root.
_size = 256
_road_things = ["shadow", "stain", "spots", "scuffs", "joint", "paint", "tyre_mark", "twigs", "edge"]
_wall_things = ["formwork", "formwork", "grooves", "runs", "gap", "peeling", "scratches", "stain"]
_objects = ["cable", "cable", "plants", "fittings", "ruler", "marker", "spray", "spray", "writing"]
_under = dict(type="PaintDistractors", count=1.1, kinds=[*_road_things, *_wall_things, "joint"])
_over = dict(
    type="PaintDistractors", count=0.4, kinds=[*_objects, "moss", "shadow", "branch_shadows"]
)
_camera = [dict(type="RandomLens"), dict(type="RandomCamera"), dict(type="PackSegInputs")]
_load = [dict(type="LoadPhoto", cache=True), dict(type="LoadCrackLabel", cache=True)]

_any_crack = dict(
    type="RandomChoice",
    transforms=[
        [dict(type="PaintFractures", width=(0.8, 3))],
        [dict(type="PaintFractures", width=(2.5, 45))],
        [dict(type="PaintCracks", prob=0.8, width=(2.2, 30), bright=0)],
    ],
    prob=[0.55, 0.3, 0.15],
)
_painted = [_under, _any_crack, _over, *_camera]
_wall = [
    dict(type="PaintMasonry"),
    dict(_under, count=0.3, kinds=["stain", "runs", "spots", "peeling", "shadow"]),
    dict(type="PaintFractures", prob=0.75, width=(1.5, 20), faint=0.1, crazed=0, pale=0),
    dict(_over, count=0.2),
    *_camera,
]
_close_up = [
    dict(type="GenerateSurface", size=_size, stones=True),
    dict(type="PaintFractures", prob=0.7, width=(7, 60)),
    dict(_over, count=0.2),
    *_camera,
]
_surface = [dict(type="GenerateSurface", size=_size), dict(type="RandomColour", grain=(0.4, 1.2))]
_concrete = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.6, 1.4)),
    dict(type="RandomColour", grain=(0.7, 2)),
]
_texture = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.35, 2)),
    dict(type="RandomColour", grain=(0.8, 2)),
]
_asphalt = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.5, 1.8), on_crack=0.7),
    dict(type="RandomColour", grain=(0.6, 1.3)),
    dict(_under, count=0.3, kinds=["joint", "paint", "stain", "grooves", "spots"]),
    dict(_over, count=0.15),
    *_camera,
]
_dark_crack = [
    *_load,
    dict(type="LabelDarkCrack"),
    dict(type="RandomView", size=_size, zoom=(0.5, 1.6)),
    dict(type="RandomColour"),
    dict(_under, count=0.5),
    *_camera,
]

generated_data = [
    dict(type="GeneratedDataset", share=16, length=1, pipeline=[*_surface, *_painted]),
    dict(type="GeneratedDataset", share=12, length=1, pipeline=[*_surface, *_wall]),
    dict(type="GeneratedDataset", share=5, length=1, pipeline=_close_up),
]
_sound = dict(type="CrackFreeDataset", pipeline=[*_concrete, *_painted])
open_data = [
    dict(_sound, share=11, folder="SDNET2018/crack_free"),
    dict(_sound, share=7, folder="METU/crack_free"),
    dict(_sound, share=22, folder="PolyHaven/crack_free", pipeline=[*_texture, *_painted]),
    dict(type="CrackDataset", share=22, folder="CrackSC", pipeline=_asphalt),
    dict(type="UnlabelledDataset", share=5, folder="METU/cracked_unlabelled", pipeline=_dark_crack),
]
