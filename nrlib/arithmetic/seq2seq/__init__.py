"""The thesis's model: digit tokens, shifted positions, pretraining stages, attention and DG-MAML's pairs."""
