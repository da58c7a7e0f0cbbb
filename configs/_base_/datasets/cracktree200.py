# CrackTree260 very likely contains these photos: do not test here after training there.
_base_ = "_test.py"

test_dataloader = dict(dataset=dict(type="Cracktree200Dataset"))
test_evaluator = dict(tolerance=2)
