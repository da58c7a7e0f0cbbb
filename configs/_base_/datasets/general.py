# What the general model learns from. Folders are below --data-root.
_size = 256

# Things that are no cracks. A kind that is listed twice is painted twice as often.
_on_roads = ["shadow", "stain", "spots", "scuffs", "joint", "paint", "tyre_mark", "twigs", "edge"]
_on_walls = ["formwork", "formwork", "grooves", "runs", "gap", "peeling", "scratches", "scratches"]
_weathering = ["runs", "ledge", "veins", "veins", "pores", "smears", "stain"]
_objects = ["cable", "cable", "twigs", "plants", "fittings", "ruler", "marker"]
_drawn = ["spray", "spray", "writing"]
_beside = ["foliage", "sky", "clutter", "frame"]
# Cracks run through those `_under` them, and may be hidden by those `_over` them.
_under = dict(
    type="PaintDistractors", count=1.5, kinds=[*_on_roads, *_on_walls, *_weathering, "joint"]
)
_over = dict(
    type="PaintDistractors",
    count=0.5,
    kinds=[*_objects, *_drawn, *_beside, "moss", "shadow", "branch_shadows"],
)

_camera = [dict(type="RandomLens"), dict(type="RandomCamera"), dict(type="PackSegInputs")]
_enlarged = dict(
    type="RandomApply",
    transforms=[dict(type="RandomView", size=_size, zoom=(1.3, 3), on_crack=0.9)],
    prob=0.12,
)
_any_crack = dict(
    type="RandomChoice",
    transforms=[
        [dict(type="PaintFractures", width=(0.8, 3), crazed=0.2)],
        [dict(type="PaintFractures", width=(2.5, 45))],
        [dict(type="PaintCracks", prob=0.8, width=(2.2, 30), bright=0)],
    ],
    prob=[0.55, 0.3, 0.15],
)
_painted = [_under, _any_crack, _over, _enlarged, *_camera]
_wall = [
    dict(type="PaintMasonry"),
    dict(_under, count=0.3, kinds=["stain", "runs", "spots", "peeling", "shadow"]),
    dict(type="PaintFractures", prob=0.85, width=(1.5, 20), faint=0.1, crazed=0, pale=0),
    dict(_over, count=0.3),
    dict(_enlarged, prob=0.25),
    *_camera,
]
_close_up = [
    dict(type="GenerateSurface", size=_size, stones=True),
    dict(type="PaintFractures", prob=0.75, width=(7, 65), filled=0.7),
    dict(_over, count=0.2),
    *_camera,
]

# Sound surfaces, for `_painted` or `_wall` to go on with.
_load = [dict(type="LoadPhoto", cache=True), dict(type="LoadCrackLabel", cache=True)]
_surface = [dict(type="GenerateSurface", size=_size), dict(type="RandomColour", grain=(0.25, 1.2))]
_concrete = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.6, 1.4)),
    dict(type="RandomColour", grain=(0.5, 2)),
    dict(_under, count=0.5, kinds=["formwork", "formwork", "runs", "ledge", "pores"]),
]
_texture = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.35, 2)),
    dict(type="RandomColour", grain=(0.7, 1.7)),
    dict(type="FollowJoints"),
]

# Real cracks.
_asphalt = [
    *_load,
    dict(type="RandomView", size=_size, zoom=(0.45, 2.6), on_crack=0.7),
    dict(type="RandomColour", grain=(0.6, 1.3)),
    dict(_under, count=0.3, kinds=["joint", "paint", "stain", "grooves", "spots", "smears"]),
    dict(type="PaintFractures", prob=0.3, width=(0.8, 3), faint=0.8, crazed=0.5),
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

# Parts of a MixedDataset. The shares add up to 100.
generated_data = [
    dict(type="GeneratedDataset", share=14, length=1, pipeline=[*_surface, *_painted]),
    dict(type="GeneratedDataset", share=12, length=1, pipeline=[*_surface, *_wall]),
    dict(type="GeneratedDataset", share=7, length=1, pipeline=_close_up),
]
_sound = dict(type="CrackFreeDataset", pipeline=[*_concrete, *_painted])
open_data = [
    dict(_sound, share=9, folder="SDNET2018/crack_free"),
    dict(_sound, share=7, folder="METU/crack_free"),
    dict(_sound, share=24, folder="PolyHaven/crack_free", pipeline=[*_texture, *_painted]),
    dict(type="CrackDataset", share=22, folder="CrackSC", pipeline=_asphalt),
    dict(type="UnlabelledDataset", share=5, folder="METU/cracked_unlabelled", pipeline=_dark_crack),
]
