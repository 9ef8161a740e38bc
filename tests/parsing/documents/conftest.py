import io

import pytest

from nrlib.parsing.documents.sources import read_sentences


@pytest.fixture
def sentences():
    """A text's sentences, with ¦ between them."""

    def read(text, markup):
        return "¦".join(sentence for sentence, _ in read_sentences(io.StringIO(text), "a", markup))

    return read


@pytest.fixture
def cells():
    """The row and column of each of a text's sentences."""

    def read(text, markup):
        found = read_sentences(io.StringIO(text), "a", markup)
        return {sentence: (place.row, place.column) for sentence, place in found}

    return read
