"""Trees as CoNLL-U, with one token for each bunsetsu or for each word."""

from collections.abc import Sequence
from typing import NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.one_line import one_line
from nrlib.parsing.trees import ROOT, Bunsetsu, Sentence
from nrlib.parsing.universal import word_dependencies


class _Row(NamedTuple):
    """The columns that we fill."""

    form: str
    lemma: str
    upos: str
    xpos: str
    head: int  # from 0, with -1 for the root
    relation: str
    misc: list[str]


def as_conllu(sentence: Sentence, words: bool = False) -> str:
    """One sentence, with the blank line after it. With `words` a token is a word, and otherwise a bunsetsu."""
    comments: dict[str, object] = {"sent_id": sentence.id} if sentence.id else {}
    if sentence.place:
        comments |= sentence.place.as_dict()
    rows = _word_rows(sentence) if words else list(map(_bunsetsu_row, sentence.bunsetsu))
    comments["text"] = _spelt_by(rows) if words else sentence.text
    lines = [f"# {key} = {one_line(str(value))}" for key, value in comments.items()]
    lines += [_line(number, row) for number, row in enumerate(rows, 1)]
    return "\n".join(lines) + "\n\n"


def _bunsetsu_row(bunsetsu: Bunsetsu) -> _Row:
    misc = _confidence(bunsetsu)
    if not bunsetsu.text[-1].isspace():
        misc.append("SpaceAfter=No")
    xpos = bunsetsu.morphemes[bunsetsu.content_word].pos
    relation = "root" if bunsetsu.head == ROOT else bunsetsu.label
    return _Row(bunsetsu.text, "_", "_", xpos, bunsetsu.head, relation, misc)


def _word_rows(sentence: Sentence) -> list[_Row]:
    if not sentence.is_tree:
        raise NrlibError(f"cannot write the words of {sentence.text[:30]!r} as CoNLL-U: its arcs form no tree")
    text = sentence.text
    rows = []
    previous_bunsetsu = None
    for word, head, relation, position_type in word_dependencies(sentence):
        bunsetsu = sentence.bunsetsu[word.bunsetsu]
        # UD Japanese spells the word "Bunsetu".
        misc = [f"BunsetuBILabel={'I' if word.bunsetsu == previous_bunsetsu else 'B'}"]
        misc.append(f"BunsetuPositionType={position_type}")
        if position_type == "SEM_HEAD":
            misc += [f"BunsetuRelation={bunsetsu.label}", *_confidence(bunsetsu)]
        if word.is_formula:
            misc.append("Formula=Yes")
        if not text[word.end : word.end + 1].isspace():
            misc.append("SpaceAfter=No")
        xpos = word.pos if word.subclass == "*" else f"{word.pos}-{word.subclass}"
        rows.append(_Row(word.text, word.lemma, word.upos, xpos, head, relation, misc))
        previous_bunsetsu = word.bunsetsu
    return rows


def _spelt_by(rows: Sequence[_Row]) -> str:
    """The format asks that the tokens spell the text, so it loses the invisible characters that are in no word."""
    return "".join(row.form if "SpaceAfter=No" in row.misc else f"{row.form} " for row in rows)


def _confidence(bunsetsu: Bunsetsu) -> list[str]:
    return [] if bunsetsu.confidence is None else [f"Confidence={bunsetsu.confidence:.3f}"]


def _line(number: int, row: _Row) -> str:
    features = enhanced_arcs = ""
    columns = [number, row.form, row.lemma, row.upos, row.xpos, features]
    columns += [row.head + 1, row.relation, enhanced_arcs, "|".join(row.misc)]
    return "\t".join(one_line(str(column)) or "_" for column in columns)
