"""The KNP format of the Kyoto corpora."""

import re
from collections.abc import Iterator

from nrlib.errors import NrlibError
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.morphemes import SYMBOL, Morpheme
from nrlib.parsing.trees import Bunsetsu, Sentence

# * opens a bunsetsu and + a smaller phrase; the Kyoto Text Corpus numbers them first. Both can be words too.
_PHRASE = re.compile(r"([*+]) (?:\d+ )?(-?\d+)([DPAI])(?: .*)?")
_MORPHEME = re.compile(r"( |[^ ]+) (?: |[^ ]+) (?: |[^ ]+) ([^ ]+)(?: [^ ]+){3}.*")
_POS_IDS = ["*", "特殊", "動詞", "形容詞", "判定詞", "助動詞", "名詞", "指示詞", "副詞", "助詞", "接続詞", "連体詞"]
_POS_IDS += ["感動詞", "接頭辞", "接尾辞", "未定義語"]


def read_knp(text: str, source: str) -> Iterator[Sentence]:
    """The sentences of a KNP file, valid trees or not. `source` names the file in errors."""
    sentence_id, number = "", 0
    phrases: list[tuple[int, str, list[Morpheme]]] = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        if line == "EOS":
            if not phrases or not all(words for _, _, words in phrases):
                raise NrlibError(f"{source}, line {number}: the sentence is empty or has a bunsetsu with no morphemes")
            yield Sentence(tuple(_bunsetsu(*phrase) for phrase in phrases), sentence_id)
            sentence_id, phrases = "", []
        elif not line.strip():
            continue
        elif line.startswith("#") and not phrases:
            sentence_id = found[1] if (found := re.search(r"S-ID:(\S+)", line)) else sentence_id
        elif phrase := _PHRASE.fullmatch(line):
            if phrase[1] == "*":
                phrases.append((int(phrase[2]), phrase[3], []))
        elif phrases and (word := _MORPHEME.fullmatch(line)):
            phrases[-1][2].append(Morpheme("\t" if word[1] == r"\t" else word[1].replace("\\␣", " "), word[2]))
        else:
            raise NrlibError(f"{source}, line {number}: expected a bunsetsu, a morpheme or EOS, not {line[:40]!r}")
    if phrases:
        raise NrlibError(f"{source}, line {number}: the file ends before the sentence's EOS")


def as_knp(sentence: Sentence) -> str:
    """Each bunsetsu is one base phrase. A space is a morpheme, so a formula with spaces is several."""
    place = f" PLACE:{sentence.place.start}-{sentence.place.end}" if sentence.place else ""
    lines = [f"# S-ID:{re.sub(r'[^0-9A-Za-z_-]', '_', sentence.id) or 1}{place}"]
    for b in sentence.bunsetsu:
        arc = f"{b.head}{b.label}" + ("" if b.confidence is None else f" <confidence:{b.confidence:.3f}>")
        lines += [f"* {arc}", f"+ {arc}", *map(_line, _spelling(b))]
    return "\n".join([*lines, "EOS\n"])


def _bunsetsu(head: int, label: str, words: list[Morpheme]) -> Bunsetsu:
    text = "".join(word.text for word in words)
    return Bunsetsu(text, head, label, () if formula_spans(text) else tuple(words))  # a formula is one noun again


def _spelling(bunsetsu: Bunsetsu) -> Iterator[Morpheme]:
    """Its morphemes, and the spaces between and inside them."""
    text, done = bunsetsu.text, 0
    for word in bunsetsu.morphemes:
        start = text.index(word.text, done)
        yield from (Morpheme(gap, SYMBOL) for gap in text[done:start])
        parts = re.findall(r"\s|\\(?=␣|t(?:\s|$))|(?:(?!\\␣)\S)+", word.text)  # so that no part looks like an escape
        yield from [word] if len(parts) == 1 else (Morpheme(p, SYMBOL if p.isspace() else word.pos) for p in parts)
        done = start + len(word.text)
    yield from (Morpheme(gap, SYMBOL) for gap in text[done:])


def _line(word: Morpheme) -> str:
    text = {"\t": r"\t", "\u3000": "\u3000"}.get(word.text, r"\␣" if word.text.isspace() else word.text)
    text = re.sub(r"[\x00-\x1f\ud800-\udfff]", "\ufffd", text)
    kind, inflection, form, *names = word.details or ("*",) * 5
    lemma, reading = (text if name == "*" else name for name in names)
    pos_id = _POS_IDS.index(word.pos) if word.pos in _POS_IDS else 0
    return f"{text} {reading} {lemma} {word.pos} {pos_id} {kind} 0 {inflection} 0 {form} 0 NIL"
