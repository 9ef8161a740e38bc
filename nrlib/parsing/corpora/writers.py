"""Trees as text: JSON Lines, KNP, CoNLL-U, or a drawing for the terminal."""

import re
from collections.abc import Iterable
from pathlib import Path

from nrlib.errors import unknown
from nrlib.parsing.corpora.jsonl import as_jsonl
from nrlib.parsing.corpora.knp import as_knp
from nrlib.parsing.trees import Sentence
from nrlib.storage.files import replacing

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def format_tree(sentence: Sentence, format: str = "jsonl") -> str:
    """One sentence as `jsonl`, `knp`, `conllu` or `text`, with its last line end."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](sentence)


def write_trees(sentences: Iterable[Sentence], path: Path | str) -> None:
    """Write a `.jsonl`, `.knp` or `.conllu` file, whole or not at all."""
    path = Path(path).expanduser()
    if (format := path.suffix.lower()[1:]) not in FORMATS:
        raise unknown("kind of tree file", format, FORMATS)
    with replacing(path) as partial:
        partial.write_text("".join(format_tree(s, format) for s in sentences), encoding="utf-8", newline="\n")


def _as_conllu(sentence: Sentence) -> str:
    """A bunsetsu is a token."""
    lines = [f"# sent_id = {_one_line(sentence.id)}"] if sentence.id else []
    lines += (
        [f"# {key} = {_one_line(str(value))}" for key, value in sentence.place.as_dict().items()]
        if sentence.place
        else []
    )
    lines.append(f"# text = {_one_line(sentence.text)}")
    for number, b in enumerate(sentence.bunsetsu, 1):
        notes = [] if b.confidence is None else [f"Confidence={b.confidence:.3f}"]
        notes += [] if b.text[-1].isspace() else ["SpaceAfter=No"]
        arc, pos = (b.head + 1, b.label if b.head >= 0 else "root"), b.morphemes[b.content_word].pos
        columns = (number, _one_line(b.text) or "_", "_", "_", pos, "_", *arc, "_", "|".join(notes) or "_")
        lines.append("\t".join(map(str, columns)))
    return "\n".join(lines) + "\n\n"


def _as_text(sentence: Sentence) -> str:
    """The bunsetsu in their order, each hanging from the head below it."""
    first_child = {b.head: index for index, b in reversed(list(enumerate(sentence.bunsetsu)))}
    lines: list[str] = []
    indents: dict[int, str] = {}
    for index, b in reversed(list(enumerate(sentence.bunsetsu))):
        indent, first = indents.get(b.head, ""), first_child[b.head] == index
        indents[index] = "" if b.head < 0 else indent + ("  " if first else "│ ")
        branch = "" if b.head < 0 else f"{indent}{'┌' if first else '├'}─{b.label} "
        chance = "" if b.head < 0 or b.confidence is None else f"  {b.confidence:.0%}"
        lines.append(branch + _one_line(b.text) + chance)
    return "\n".join(reversed(lines)) + "\n\n"


def _one_line(text: str) -> str:
    """With no control characters, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


FORMATS = {"jsonl": as_jsonl, "knp": as_knp, "conllu": _as_conllu, "text": _as_text}
