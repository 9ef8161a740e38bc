"""The exam treebank cuts a few set phrases that the Kyoto corpora keep whole. The shipped parser follows Kyoto."""

import re
from dataclasses import replace

from nrlib.parsing.trees import Bunsetsu, Sentence

_DO = r"(?:する|すれ|し[たてな、，,ま]|せよ|な[らりるれっ])"
_SET_PHRASE = re.compile(
    rf"(?:(?:ことに|ように)\|{_DO}|こと[がも]\|あ[るりっ]|(?:ば|ても)\|[よ良い][いく]|か\|どうか|[きさし]く\|{_DO})"
)


def kyoto_cuts(sentence: Sentence) -> Sentence:
    """The same tree with 「…ことになる」, 「…ばよい」, 「…かどうか」 and their like as one bunsetsu."""
    index = len(sentence) - 1
    while (index := index - 1) >= 0:
        left, right = sentence.bunsetsu[index : index + 2]
        if left.head == index + 1 and _SET_PHRASE.search(f"{left.text}|{right.text}"):
            sentence = _joined(sentence, index)
            before = sentence.bunsetsu[index - 1]
            if left.text.startswith("こと") and index and before.head == index and before.text[-1] != "の":
                sentence = _joined(sentence, index := index - 1)
    return sentence


def _joined(sentence: Sentence, index: int) -> Sentence:
    parts = [replace(b, head=b.head - (b.head > index)) for b in sentence.bunsetsu]
    left, right = parts[index : index + 2]
    parts[index : index + 2] = [Bunsetsu(left.text + right.text, right.head, right.label)]
    return replace(sentence, bunsetsu=tuple(parts))
