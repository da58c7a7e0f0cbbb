# The paper's ablation with the reconstruction loss alone.
_base_ = "aift_cfd_quick.py"

model = dict(adversarial_loss=None)
