"""The one training loop, and DG-MAML as a loss for it."""

from nrlib.training.loop import train
from nrlib.training.maml import dg_maml, gradient_agreement
from nrlib.training.schedule import Schedule

__all__ = ["Schedule", "dg_maml", "gradient_agreement", "train"]
