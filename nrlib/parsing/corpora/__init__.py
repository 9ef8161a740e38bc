"""Treebanks and raw text: where they come from, their folds, and their file formats."""
