"""The changes that a user can make to a tree. Each returns a new tree of the same text."""

from dataclasses import replace

import regex

from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.raw_text.features import tag_words
from nrlib.parsing.trees import Bunsetsu, Sentence


def with_arc(tree: Sentence, index: int, head: int, label: str) -> Sentence:
    """Give bunsetsu `index` another head and label."""
    parts = list(tree.bunsetsu)
    parts[index] = replace(parts[index], head=head, label=label, confidence=None)
    return replace(tree, bunsetsu=tuple(parts))


def split(tree: Sentence, index: int, offset: int) -> Sentence:
    """Cut bunsetsu `index` after `offset` characters. The left part depends on the right, which keeps all arcs."""
    parts = [replace(part, head=part.head + 1) if part.head >= index else part for part in tree.bunsetsu]
    whole = parts[index]
    left = Bunsetsu(whole.text[:offset], index + 1)
    right = Bunsetsu(whole.text[offset:], whole.head, whole.label)
    return replace(tree, bunsetsu=(*parts[:index], left, right, *parts[index + 1 :]))


def split_points(tree: Sentence, index: int) -> dict[int, bool]:
    """Where bunsetsu `index` may be split: between any two characters, but not in a formula or before a space.

    Returns:
        For each offset into its text, whether a word starts there. The parser cuts only where one does.
    """
    text = tree.bunsetsu[index].text
    start = sum(len(part.text) for part in tree.bunsetsu[:index])
    word_starts = {word.start for word in tag_words(tree.text)}
    formulas = formula_spans(tree.text)
    points = {}
    for character in regex.finditer(r"\X", text):  # a letter with its combining marks is one character
        offset = character.start()
        in_formula = any(first < start + offset < end for first, end in formulas)
        if text[:offset].strip() and not character[0].isspace() and not in_formula:
            points[offset] = start + offset in word_starts
    return points


def with_heads_in_range(tree: Sentence) -> Sentence:
    """Attach to the next bunsetsu each one whose head is not to its right, so that an invalid tree can be edited."""
    last = len(tree) - 1
    parts = [
        part if index < part.head <= last else replace(part, head=index + 1)
        for index, part in enumerate(tree.bunsetsu[:last])
    ]
    return replace(tree, bunsetsu=(*parts, replace(tree.bunsetsu[last], head=-1)))
