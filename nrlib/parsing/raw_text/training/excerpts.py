"""A tree that is too long for the network, as shorter trees that hold all its arcs between them."""

from collections.abc import Iterator
from dataclasses import replace

from nrlib.parsing.raw_text.training.examples import Example, count_subwords, make_example
from nrlib.parsing.raw_text.vocabulary import Vocabulary
from nrlib.parsing.trees import ROOT, Sentence

EXCERPT_SUBWORDS = 126  # parsing reads no more at once, and training on more is slow


def excerpt(tree: Sentence, stretch: range) -> Sentence:
    """A stretch of bunsetsu, followed by those of their heads that lie beyond it.

    Args:
        tree: A valid tree in which no arcs cross.
        stretch: The indices of consecutive bunsetsu.

    Returns:
        A tree in which the stretch keeps its arcs. An added head hangs from its nearest ancestor in the excerpt.
    """
    heads = tree.heads
    kept = sorted({*stretch, *(heads[index] for index in stretch)} - {ROOT})
    new_index = {old: new for new, old in enumerate(kept)} | {ROOT: ROOT}
    parts = []
    for index in kept:
        ancestor = heads[index]
        while ancestor not in new_index:
            ancestor = heads[ancestor]
        parts.append(replace(tree.bunsetsu[index], head=new_index[ancestor]))
    return Sentence(tuple(parts))


def excerpt_examples(tree: Sentence, vocabulary: Vocabulary, stretch: range | None = None) -> Iterator[Example]:
    """The tree as one example if it fits, and otherwise its halves, their halves and so on.

    A bunsetsu that is too long for the network, even alone with its head, gives no example.
    """
    stretch = stretch or range(len(tree))
    example = make_example(excerpt(tree, stretch), vocabulary)
    if example and (count_subwords(example) <= EXCERPT_SUBWORDS or len(stretch) == 1):
        yield example
    elif len(stretch) > 1:
        middle = len(stretch) // 2
        yield from excerpt_examples(tree, vocabulary, stretch[:middle])
        yield from excerpt_examples(tree, vocabulary, stretch[middle:])
