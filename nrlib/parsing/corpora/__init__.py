"""Treebanks and raw text: where they come from, their folds, and their file formats."""

FORMATS = ("jsonl", "knp", "conllu", "text")  # in which trees are written
