"""The exam treebank cuts a few set phrases that the Kyoto corpora keep whole. The shipped parser follows Kyoto."""

import re

from nrlib.parsing.trees import Sentence, join

_SURU_OR_NARU = r"(?:する|すれ|し[たてな、，,ま]|せよ|な[らりるれっ])"  # "do" and "become", in their forms
# Matched against two bunsetsu with a bar between them.
_SET_PHRASE = re.compile(
    rf"""
    (?:ことに|ように) \| {_SURU_OR_NARU}    # ことになる: "it follows that"
    | こと[がも] \| あ[るりっ]              # ことがある: "it may happen that"
    | (?:ば|ても) \| [よ良い][いく]         # ばよい: "it suffices to"
    | か \| どうか                          # かどうか: "whether"
    | [きさし]く \| {_SURU_OR_NARU}         # 大きくなる: "grow"
    """,
    re.VERBOSE,
)


def kyoto_cuts(sentence: Sentence) -> Sentence:
    """The same tree with 「…ことになる」, 「…ばよい」, 「…かどうか」 and their like as one bunsetsu."""
    index = len(sentence) - 2
    while index >= 0:
        left, right = sentence.bunsetsu[index : index + 2]
        if left.head == index + 1 and _SET_PHRASE.search(f"{left.text}|{right.text}"):
            sentence = join(sentence, index)
            if left.text.startswith("こと") and _follows_its_clause(sentence, index):
                index -= 1
                sentence = join(sentence, index)
        index -= 1
    return sentence


def _follows_its_clause(sentence: Sentence, index: int) -> bool:
    """Whether the bunsetsu before this one depends on it, and is no noun with の."""
    if index == 0:
        return False
    before = sentence.bunsetsu[index - 1]
    return before.head == index and not before.text.endswith("の")
