"""The KNP format of the Kyoto corpora: a comment, then each bunsetsu's arc and its morphemes, then EOS."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.morphemes import SYMBOL, Morpheme
from nrlib.parsing.trees import Bunsetsu, Sentence

_SENTENCE_ID = re.compile(r"S-ID:(\S+)")
# * opens a bunsetsu and + a smaller phrase; the Kyoto Text Corpus numbers them first. Both can be words too.
_PHRASE = re.compile(r"(?P<mark>[*+]) (?:\d+ )?(?P<head>-?\d+)(?P<label>[DPAI])(?: .*)?")
# The text, its reading and its lemma, any of which may be a space; the part of speech; and three or more fields.
_MORPHEME = re.compile(r"(?P<text> |[^ ]+) (?: |[^ ]+) (?: |[^ ]+) (?P<pos>[^ ]+)(?: [^ ]+){3}.*")
_SPACE, _TAB = r"\␣", r"\t"  # how the format writes them
# A morpheme is written in parts: its spaces, and a backslash that would otherwise look like one of those escapes.
_PART = re.compile(r"\s|\\(?=␣|t(?:\s|$))|(?:(?!\\␣)\S)+")
_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_POS_IDS = {
    "特殊": 1,
    "動詞": 2,
    "形容詞": 3,
    "判定詞": 4,
    "助動詞": 5,
    "名詞": 6,
    "指示詞": 7,
    "副詞": 8,
    "助詞": 9,
    "接続詞": 10,
    "連体詞": 11,
    "感動詞": 12,
    "接頭辞": 13,
    "接尾辞": 14,
    "未定義語": 15,
}


class _Phrase(NamedTuple):
    """A bunsetsu that is being read."""

    head: int
    label: str
    morphemes: list[Morpheme]


def read_knp(text: str, source: str) -> Iterator[Sentence]:
    """The sentences of a KNP file, valid trees or not. `source` names the file in errors."""
    sentence_id = ""
    phrases: list[_Phrase] = []
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line == "EOS":
            if not phrases or not all(phrase.morphemes for phrase in phrases):
                raise NrlibError(f"{source}, line {number}: the sentence is empty or has a bunsetsu with no morphemes")
            yield Sentence(tuple(map(_bunsetsu, phrases)), sentence_id)
            sentence_id, phrases = "", []
        elif line.startswith("#") and not phrases:
            if match := _SENTENCE_ID.search(line):
                sentence_id = match[1]
        elif match := _PHRASE.fullmatch(line):
            if match["mark"] == "*":
                phrases.append(_Phrase(int(match["head"]), match["label"], []))
        elif phrases and (match := _MORPHEME.fullmatch(line)):
            phrases[-1].morphemes.append(Morpheme(_unescaped(match["text"]), match["pos"]))
        else:
            raise NrlibError(f"{source}, line {number}: expected a bunsetsu, a morpheme or EOS, not {line[:40]!r}")
    if phrases:
        raise NrlibError(f"{source}, line {len(lines)}: the file ends before the sentence's EOS")


def as_knp(sentence: Sentence) -> str:
    """Each bunsetsu is one base phrase. A space is a morpheme, so a formula with spaces is several."""
    lines = [_comment(sentence)]
    for bunsetsu in sentence.bunsetsu:
        arc = f"{bunsetsu.head}{bunsetsu.label}"
        if bunsetsu.confidence is not None:
            arc += f" <confidence:{bunsetsu.confidence:.3f}>"
        lines += [f"* {arc}", f"+ {arc}"]
        lines += map(_morpheme_line, _morphemes_and_spaces(bunsetsu))
    return "\n".join([*lines, "EOS\n"])


def _bunsetsu(phrase: _Phrase) -> Bunsetsu:
    text = "".join(morpheme.text for morpheme in phrase.morphemes)
    if formula_spans(text):  # analysed afresh, so that the formula is one noun again
        return Bunsetsu(text, phrase.head, phrase.label)
    return Bunsetsu(text, phrase.head, phrase.label, tuple(phrase.morphemes))


def _unescaped(text: str) -> str:
    return "\t" if text == _TAB else text.replace(_SPACE, " ")


def _escaped(text: str) -> str:
    if text == "\t":
        return _TAB
    if text.isspace() and text != "\u3000":  # the full-width space is an ordinary morpheme
        return _SPACE
    return _UNWRITABLE.sub("\ufffd", text)


def _comment(sentence: Sentence) -> str:
    # Other programs take only ASCII ids. Writing the other characters' codes keeps two files' ids apart.
    sentence_id = re.sub(r"[^0-9A-Za-z_-]", lambda match: f"_{ord(match[0]):x}", sentence.id)
    comment = f"# S-ID:{sentence_id or 1}"
    if place := sentence.place:
        comment += f" PLACE:{place.start}-{place.end}"
        if place.row is not None:
            comment += f" ROW:{place.row} COLUMN:{place.column}"
    return comment


def _morphemes_and_spaces(bunsetsu: Bunsetsu) -> Iterator[Morpheme]:
    """Morphemes that spell the bunsetsu exactly: its own, and the spaces between and inside them."""
    text = bunsetsu.text
    position = 0
    for morpheme in bunsetsu.morphemes:
        start = text.index(morpheme.text, position)
        yield from (Morpheme(blank, SYMBOL) for blank in text[position:start])
        parts = _PART.findall(morpheme.text)
        if len(parts) == 1:
            yield morpheme
        else:
            yield from (Morpheme(part, SYMBOL if part.isspace() else morpheme.pos) for part in parts)
        position = start + len(morpheme.text)
    yield from (Morpheme(blank, SYMBOL) for blank in text[position:])


def _morpheme_line(morpheme: Morpheme) -> str:
    text = _escaped(morpheme.text)
    subclass, conjugation, inflection, lemma, reading = morpheme.details or ("*",) * 5
    lemma = text if lemma == "*" else lemma
    reading = text if reading == "*" else reading
    tags = f"{morpheme.pos} {_POS_IDS.get(morpheme.pos, 0)} {subclass} 0 {conjugation} 0 {inflection} 0"
    return f"{text} {reading} {lemma} {tags} NIL"
