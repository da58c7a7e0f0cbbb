_base_ = "_train.py"

train_dataloader = dict(dataset=dict(type="CrackTree260Dataset"))
