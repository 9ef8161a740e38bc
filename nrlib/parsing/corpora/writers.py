"""Writing trees in any of the formats."""

from collections.abc import Iterable
from pathlib import Path

from nrlib.errors import NrlibError, unknown
from nrlib.parsing.corpora import FORMATS
from nrlib.parsing.corpora.conllu import as_conllu
from nrlib.parsing.corpora.drawing import as_drawing
from nrlib.parsing.corpora.jsonl import as_jsonl
from nrlib.parsing.corpora.knp import as_knp
from nrlib.parsing.trees import Sentence
from nrlib.storage.files import replacing, user_path


def format_tree(sentence: Sentence, format: str = "jsonl", *, words: bool = False) -> str:
    """One tree as text.

    Args:
        sentence: The tree.
        format: `jsonl`, `knp`, `conllu`, or `text` for a drawing.
        words: Add the words to `jsonl`, and make each token of `conllu` a word. `knp` always has its morphemes.

    Returns:
        Its lines with their ends, so that several trees can be joined into a file.
    """
    check_format(format, words)
    if format == "jsonl":
        return as_jsonl(sentence, words)
    if format == "conllu":
        return as_conllu(sentence, words)
    return as_knp(sentence) if format == "knp" else as_drawing(sentence)


def write_trees(sentences: Iterable[Sentence], path: Path | str, *, words: bool = False) -> None:
    """Write a file of trees, whole or not at all, in UTF-8 with LF line ends.

    Args:
        sentences: The trees. They are written as they come, so there may be any number.
        path: Its suffix gives the format: `.jsonl`, `.knp` or `.conllu`.
        words: As for `format_tree`.
    """
    path = user_path(path)
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise unknown("kind of tree file", format, FORMATS)
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(format_tree(sentence, format, words=words) for sentence in sentences)


def check_format(format: str, words: bool) -> None:
    """Raise unless `format_tree` takes these options."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if words and format == "text":
        raise NrlibError("the format 'text' cannot show words: choose jsonl or conllu")
