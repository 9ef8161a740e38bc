"""Folders laid out as the Kyoto corpora are."""

from pathlib import Path

import pytest

from nrlib import NrlibError
from nrlib.parsing import Sentence, cross_validation, load_splits, read_trees

DOCUMENTS = [f"950101{number:03}" for number in range(40)]
SENTENCE = "# S-ID:{}\n* 0 1D\n点 てん * 名詞 普通名詞 * *\n* 1 -1D\nとる とる * 動詞 * 子音動詞ラ行 基本形\nEOS\n"


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode(encoding))


def write_corpus(encoding="utf-8"):
    """Two sentences a document. As in the Kyoto Text Corpus, `rel` repeats the start of `syn`."""
    for folder, documents in (("syn", DOCUMENTS), ("rel", DOCUMENTS[:10])):
        text = "".join(SENTENCE.format(f"{document}-00{n}") for document in documents for n in (1, 2))
        write(f"ktc/dat/{folder}/950101.KNP", text, encoding)


def documents(trees):
    return sorted({tree.id.partition("-")[0] for tree in trees})


def test_each_id_counts_once_in_any_encoding():
    write_corpus("euc_jp")
    trees = read_trees("ktc", encoding="euc_jp")
    assert len(trees) == 80 and trees[0].text == "点とる"
    with pytest.raises(NrlibError, match="give its encoding, such as euc_jp"):
        load_splits("ktc")


def test_files_that_only_number_their_sentences_alike_lose_none():
    write("mine/a.knp", SENTENCE.format(1) * 2)
    write("mine/b.knp", SENTENCE.format(1).replace("点", "線"))
    assert len(read_trees("mine")) == 3


def test_without_lists_the_last_documents_validate_and_test():
    write_corpus()
    splits = load_splits("ktc")
    assert list(map(documents, splits[:3])) == [DOCUMENTS[:32], DOCUMENTS[32:36], DOCUMENTS[36:]]


def test_the_papers_tenth_validates_and_all_the_rest_trains():
    write_corpus()
    training, validation, test, _ = load_splits("ktc", validation_share=0.1)
    assert (len(training), len(validation), test) == (72, 8, [])
    assert not set(documents(training)) & set(documents(validation))


def test_the_corpuss_own_lists_are_honoured():
    write_corpus()
    for name, listed in (("test", DOCUMENTS[:3]), ("dev", DOCUMENTS[3:5]), ("train", DOCUMENTS[5:35])):
        write(f"ktc/id/{name}.id", "\r\n".join(listed))
    assert list(map(documents, load_splits("ktc")[:3])) == [DOCUMENTS[5:35], DOCUMENTS[3:5], DOCUMENTS[:3]]

    Path("ktc/id/dev.id").unlink()
    splits = load_splits("ktc")
    assert (len(splits.training), len(splits.validation), documents(splits.test)) == (54, 6, DOCUMENTS[:3])

    write("ktc/id/train.id", "others")
    with pytest.raises(NrlibError, match="names no document"):
        load_splits("ktc")


def test_lists_for_a_part_of_the_corpus_leave_the_rest_for_training():
    write_corpus()
    for name, listed in (("test", DOCUMENTS[:3]), ("dev", DOCUMENTS[3:5]), ("train", DOCUMENTS[5:10])):
        write(f"ktc/id/full/{name}.id", "\n".join(listed))
    assert list(map(documents, load_splits("ktc")[:3])) == [DOCUMENTS[5:], DOCUMENTS[3:5], DOCUMENTS[:3]]


@pytest.mark.parametrize("document", ["w201106-00000600{:02}", "wiki000100{:02}", "9501010{:02}"])
def test_a_document_stays_in_one_fold_whatever_its_sentences_ids(document):
    bunsetsu = Sentence.from_chunks(["点を", "とる"]).bunsetsu
    trees = [Sentence(bunsetsu, document.format(n) + end) for n in range(20) for end in ("-1", "-1-01", "-2-01")]
    for fold in range(5):
        parts = [{tree.id[: len(document.format(0))] for tree in part} for part in cross_validation(trees, fold)]
        assert list(map(len, parts)) == [14, 2, 4]
