"""The KNP format of the Kyoto corpora."""

import re
from collections.abc import Iterator

from nrlib.errors import NrlibError
from nrlib.parsing.morphemes import Morpheme
from nrlib.parsing.trees import Bunsetsu, Sentence

# * opens a bunsetsu and + a smaller phrase; the Kyoto Text Corpus numbers them first. Both can be words too.
_PHRASE = re.compile(r"([*+]) (?:\d+ )?(-?\d+)([DPAI])(?: .*)?")
_MORPHEME = re.compile(r"( |[^ ]+) (?: |[^ ]+) (?: |[^ ]+) ([^ ]+)(?: [^ ]+){3}.*")


def read_knp(text: str, source: str) -> Iterator[Sentence]:
    """The sentences of a KNP file, valid trees or not. `source` names the file in errors."""
    sentence_id, number = "", 0
    phrases: list[tuple[int, str, list[Morpheme]]] = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        if line == "EOS":
            if not phrases or not all(words for _, _, words in phrases):
                raise NrlibError(f"{source}, line {number}: the sentence is empty or has a bunsetsu with no morphemes")
            bunsetsu = (Bunsetsu("".join(w.text for w in ws), head, label, tuple(ws)) for head, label, ws in phrases)
            yield Sentence(tuple(bunsetsu), sentence_id)
            sentence_id, phrases = "", []
        elif not line.strip():
            continue
        elif line.startswith("#") and not phrases:
            sentence_id = found[1] if (found := re.search(r"S-ID:(\S+)", line)) else sentence_id
        elif phrase := _PHRASE.fullmatch(line):
            if phrase[1] == "*":
                phrases.append((int(phrase[2]), phrase[3], []))
        elif phrases and (word := _MORPHEME.fullmatch(line)):
            phrases[-1][2].append(Morpheme(word[1].replace("\\␣", " "), word[2]))
        else:
            raise NrlibError(f"{source}, line {number}: expected a bunsetsu, a morpheme or EOS, not {line[:40]!r}")
    if phrases:
        raise NrlibError(f"{source}, line {number}: the file ends before the sentence's EOS")
