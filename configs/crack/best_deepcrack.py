# Our most accurate recipe for DeepCrack-DB: the small model, trained for longer and averaged with
# the general model. Test it with --tta. To predict as it tests, add `--with general`.
_base_ = "lite_deepcrack.py"

train_cfg = dict(max_epochs=9)
test_cfg = dict(others=["general"])
tta_model = dict(scales=[0.75, 1.0, 1.25], symmetries=[0, 3, 5, 6])
