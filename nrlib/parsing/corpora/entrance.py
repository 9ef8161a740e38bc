"""Real entrance exams of three universities: their trees, their documents, and the years that MLM never reads."""

import re

from nrlib.parsing.corpora.document_lists import EXAM_DOCUMENTS, Document, read_document_list
from nrlib.parsing.corpora.standoff import read_standoff
from nrlib.parsing.trees import Sentence, Treebank
from nrlib.storage.files import DATA

TREES = DATA / "entrance_treebank"
_KEPT_OUT_EVERY = 5  # years
_YEAR_OF_ID = re.compile(r"(?:titech|ukyoto|utokyo)(\d{4})-")
_YEAR_OF_PATH = re.compile(r"/(\d{4})/")


def load_entrance_trees() -> Treebank:
    """The entrance treebank, whose text is downloaded once."""
    return read_standoff(TREES, EXAM_DOCUMENTS)


def is_kept_out(tree: Sentence) -> bool:
    """Whether a tree is of an entrance exam whose year ends in 0 or 5.

    `load_math_text` leaves those years out. So a score on them is one on text that MLM has never seen,
    whereas the paper's raw text covers the years of its test set.
    """
    year = _YEAR_OF_ID.match(tree.id)
    return year is not None and int(year[1]) % _KEPT_OUT_EVERY == 0


def exam_documents(genre: str) -> list[Document]:
    """The files of one genre, `problem` or `solution`, without those of the kept-out years."""
    documents = [document for document in read_document_list(EXAM_DOCUMENTS) if document["genre"] == genre]
    return [document for document in documents if int(_YEAR_OF_PATH.findall(document["path"])[0]) % _KEPT_OUT_EVERY]
