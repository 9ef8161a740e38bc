"""Stand-off trees, the entrance exams and the open treebank, on documents of our own in a mirror."""

import hashlib
import json
from itertools import pairwise
from pathlib import Path

import pytest

from nrlib import DATA, NrlibError
from nrlib.parsing import Sentence, is_kept_out, load_corpus, load_math_text, load_treebank
from nrlib.parsing.corpora import document_lists, entrance, loaders
from nrlib.parsing.corpora.document_lists import read_document_list
from nrlib.parsing.corpora.standoff import read_standoff

SOURCE = "\\item 𠮷の\r\n家を % 注\r\n$a \r\n + b$で\\quad 表せ。\r\n"
ROW = {
    "id": "utokyo1991-zenki1.1",
    "document": "src/utokyo/zenki/1991/1/problem.tex",
    "spans": [[6, 8], [10, 12], [18, 29], [35, 38]],
    "cuts": [2, 4, 12],
    "heads": [1, 3, 3, -1],
    "labels": "DDDD",
}


def publish(table, documents, repository="maker/exams"):
    """Put documents, given as path: (genre, text), into the mirror and at the end of a list."""
    lines = [] if Path(table).exists() else ["repository\tcommit\tsha256\tpath\tgenre"]
    for path, (genre, text) in documents.items():
        file = Path("mirror", repository, "c0ffee", path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        lines.append(f"{repository}\tc0ffee\t{hashlib.sha256(text.encode()).hexdigest()}\t{path}\t{genre}")
    with Path(table).open("a", encoding="utf-8") as file:
        file.write("".join(f"{line}\n" for line in lines))
    return Path(table)


def read(row, table=None):
    Path("trees.jsonl").write_text(json.dumps(row) + "\n")
    return read_standoff("trees.jsonl", table or publish("list.tsv", {ROW["document"]: ("problem", SOURCE)}))


def test_offsets_count_characters_and_both_halves_of_a_line_end():
    (tree,) = read(ROW)
    assert [bunsetsu.text for bunsetsu in tree.bunsetsu] == ["𠮷の", "家を", "$a + b$で", "表せ。"]
    assert (tree.id, tree.heads) == (ROW["id"], ROW["heads"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "needs a newer nrlib"),
        ({"cuts": None}, "a stand-off tree needs"),
        ({"document": "other.tex"}, "list.tsv does not list other.tex"),
        ({"spans": [[6, 99]]}, "does not lie within the document"),
        ({"spans": [6, 8]}, "does not lie within the document"),
        ({"cuts": [2, 4, 15]}, "the cuts do not ascend"),
        ({"labels": "DDD"}, "each of the 4 bunsetsu needs"),
        ({"labels": "DDDX"}, "each of the 4 bunsetsu needs"),
    ],
)
def test_a_broken_row_is_named(change, cause):
    with pytest.raises(NrlibError, match=f"trees.jsonl, line 1: .*{cause}"):
        read(ROW | change)


def test_a_path_that_two_repositories_have_needs_its_repository():
    publish("list.tsv", {ROW["document"]: ("problem", SOURCE)})
    table = publish("list.tsv", {ROW["document"]: ("problem", SOURCE.replace("家", "庭"))}, "other/exams")
    assert "庭" in read(ROW | {"repository": "other/exams"}, table)[0].text
    with pytest.raises(NrlibError, match="more than once"):
        read(ROW, table)


def test_the_open_treebank_draws_on_both_lists_which_may_share_a_document(monkeypatch):
    texts = {"first.md": "円は丸い。", "both.md": "線は細い。", "second.md": "点は小さい。"}
    arcs = {"repository": "maker/exams", "cuts": [2], "heads": [1, -1], "labels": "DD"}
    rows = [arcs | {"id": path, "document": path, "spans": [[0, len(text)]]} for path, text in texts.items()]
    Path("trees.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setattr(loaders, "OPEN_TREES", Path("trees.jsonl"))
    for name, own in [("MATH_DOCUMENTS", "first.md"), ("MORE_MATH_DOCUMENTS", "second.md")]:
        documents = {path: ("", texts[path]) for path in (own, "both.md")}
        monkeypatch.setattr(loaders, name, publish(f"{name}.tsv", documents))
    assert {tree.id: tree.text for tree in load_treebank("open")} == texts


def test_two_lists_that_disagree_on_a_document_are_named():
    first = publish("a.tsv", {ROW["document"]: ("problem", SOURCE)})
    second = publish("b.tsv", {ROW["document"]: ("problem", SOURCE.replace("家", "庭"))})
    Path("trees.jsonl").write_text(json.dumps(ROW | {"repository": "maker/exams"}))
    with pytest.raises(NrlibError, match=r"a\.tsv \+ b\.tsv lists .* with different contents"):
        read_standoff("trees.jsonl", first, second)


def test_a_document_that_changed_gives_no_tree():
    table = publish("list.tsv", {ROW["document"]: ("problem", SOURCE)})
    next(Path("mirror").rglob("*.tex")).write_bytes(SOURCE.replace("\r", "").encode())
    with pytest.raises(NrlibError, match="does not hold the pinned contents"):
        read(ROW, table)


@pytest.fixture
def exams(monkeypatch):
    """Exams of 1990, which is kept out, and of 1991; and two textbooks, of which one quotes the exam of 1990."""
    documents = {
        "src/utokyo/zenki/1990/1/problem.tex": ("problem", "箱の重さを，量れ。"),
        "src/utokyo/zenki/1990/1/solution.tex": ("solution", "箱は重い。"),
        "src/utokyo/zenki/1991/1/problem.tex": ("problem", "棒の長さを測れ。"),
        "src/utokyo/zenki/1991/1/solution.tex": ("solution", "棒は長い。"),
    }
    row = {"id": "utokyo1990-zenki1.1", "document": next(iter(documents)), "spans": [[0, 9]], "cuts": [2, 6]}
    Path("trees.jsonl").write_text(json.dumps(row | {"heads": [1, 2, -1], "labels": "DDD"}))
    monkeypatch.setattr(entrance, "TREES", Path("trees.jsonl"))
    monkeypatch.setattr(entrance, "EXAM_DOCUMENTS", publish("exams.tsv", documents))
    monkeypatch.setattr(document_lists, "MATH_DOCUMENTS", publish("a.tsv", {"a.md": ("", "円は丸い。")}))
    quoting = {"b.md": ("", "箱の重さを、量れ．\n\n線は細い。")}
    monkeypatch.setattr(document_lists, "MORE_MATH_DOCUMENTS", publish("b.tsv", quoting))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("entrance-problems", ["棒の長さを測れ。"]),
        ("entrance-solutions", ["棒は長い。"]),
        ("open-textbooks", ["円は丸い。", "線は細い。"]),
        ("entrance-solutions+entrance-problems", ["棒は長い。", "棒の長さを測れ。"]),
    ],
)
def test_mlm_text_has_nothing_of_the_kept_out_years(exams, source, expected):
    assert load_math_text(source) == expected


def test_a_mistyped_genre_is_named(exams):
    with pytest.raises(NrlibError, match="did you mean 'open-textbooks'"):
        load_math_text("entrance-problems+textbooks")


def test_the_kept_out_trees_are_known_by_their_ids(exams):
    (tree,) = load_corpus("entrance")
    assert is_kept_out(tree) and tree.text == "箱の重さを，量れ。"
    assert not any(is_kept_out(Sentence(tree.bunsetsu, name)) for name in ("utokyo1991-zenki1.1", "wiki1990-1", ""))


def test_the_bundled_rows_are_trees_of_listed_problems_and_hold_no_text():
    problems = {row["path"] for row in read_document_list(DATA / "exam_documents.tsv") if row["genre"] == "problem"}
    treebank = sorted(entrance.TREES.glob("*.jsonl"))
    rows = {}
    for file in [*treebank, *DATA.glob("agreement/entrance_*.jsonl")]:
        rows[file] = [json.loads(line) for line in file.read_text(encoding="ascii").splitlines()]
        for row in rows[file]:
            _, university, _, year, *_ = row["document"].split("/")
            assert row.keys() == ROW.keys() and row["document"] in problems
            assert row["id"].startswith(f"{university}{year}-") and row["id"].count("-") == 1
            assert all(a < b for a, b in pairwise([0, *row["cuts"]]))
            assert Sentence.from_chunks(["あ"] * (len(row["cuts"]) + 1)).with_arcs(row["heads"], row["labels"]).is_tree
    ids = [row["id"] for file in treebank for row in rows[file]]
    assert len(set(ids)) == len(ids) >= 3500


def test_the_open_rows_are_trees_of_listed_documents_in_order_and_hold_no_text():
    tables = [document_lists.MATH_DOCUMENTS, document_lists.MORE_MATH_DOCUMENTS]
    hashes = {(row["repository"], row["path"]): row["sha256"] for table in tables for row in read_document_list(table)}
    files = sorted(loaders.OPEN_TREES.glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    order = []
    for row in rows:
        owner = row["repository"].split("/")[0]
        document, number = row["id"].rsplit("-", 1)
        order.append((document.lower(), int(number)))
        assert row.keys() == {*ROW, "repository"}
        assert document == f"{owner}.{hashes[row['repository'], row['document']][:6]}"
        assert all(a < b for a, b in pairwise([0, *row["cuts"]]))
        assert Sentence.from_chunks(["あ"] * (len(row["cuts"]) + 1)).with_arcs(row["heads"], row["labels"]).is_tree
    assert order == sorted(set(order)) and len(rows) >= 5000
