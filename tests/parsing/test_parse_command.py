"""`nrlib parse`: what it reads, what it writes, and what it refuses."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import conllu
import psutil
import pytest
import rhoknp
from hypothesis import given, strategies

from nrlib.cli import main
from nrlib.parsing import format_tree, read_trees, write_trees
from nrlib.parsing.corpora.knp import read_knp
from nrlib.parsing.documents import sources

pytestmark = pytest.mark.usefixtures("parser")

DOCUMENTS = {
    "a.txt": "和を求めよ。このとき\n\n$$x = 1$$\n\nとなる。Done",
    "a.md": "# 題名\n\n$$y$$\n\n**和**を求めよ。<!-- 注釈だ。 -->"
    "このとき\n\n$$\nx = 1\n$$\n\nとなる。\n\n    出力だ。\n\n|表の欄|1|\n|-|-|\n",
    "a.tex": "\\section{題名}% 注釈だ。\n\\emph{和}を求めよ\\footnote{脚注だ。}。"
    "式\\eqref{e}より\n\\[x = 1\\]\nとなる。",
    "a.html": """<title>題だ。</title><h1>題名</h1><script>s = "出力だ。"</script><!-- 注釈だ。 -->
<p><ruby>和<rt>わ</rt></ruby>を求めよ。$a<b$かつ$c&gt;0$のとき</p>

<math display="block"><mi>x</mi></math>
<p>となる。<script type="math/tex">y</script>も同じ<span aria-hidden="true">影だ。</span>。<pre>出力だ。</pre>""",
    "a.csv": '"和を\n求めよ。",12,A\n$$x$$は何か,"""積""は何か"\n',
}
SENTENCES = {
    "a.txt": [("和を求めよ。", 1), ("このとき$$x = 1$$となる。", 1), ("Done", 5)],
    "a.md": [("題名", 1), ("和を求めよ。", 5), ("このとき$$x = 1$$となる。", 5), ("表の欄", 15)],
    "a.tex": [("題名", 1), ("和を求めよ。", 2), ("式(*)より\\[x = 1\\]となる。", 2), ("脚注だ。", 2)],
    "a.html": [
        *(("題名", 1), ("和を求めよ。", 2)),
        *(('$a<b$かつ$c>0$のとき<math display="block"><mi>x</mi></math>となる。', 2), ("$y$も同じ。", 5)),
    ],
    "a.csv": [("和を求めよ。", 1), ("$$x$$は何か", 3), ('"積"は何か', 3)],
}
AWKWARD = [
    "記号 * と + と # を使う。",
    "# は個数を表す。",
    "三角形EOSを考える。",
    "EOS",
    ' $a  +\tb \\t$ を "@" <と> おく　',
    "* 1D",
]


def parse(nrlib, *arguments):
    status, out, error = nrlib("parse", *arguments)
    return status, [json.loads(line) for line in out.splitlines()], error


@pytest.mark.parametrize("saved", [{"encoding": "utf-8"}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_its_prose_and_where_it_stands(nrlib, name, saved):
    Path(name).write_text(DOCUMENTS[name], **saved)
    status, records, error = parse(nrlib, name)
    assert (status, error) == (0, "") and [(r["text"], r["place"]["line"]) for r in records] == SENTENCES[name]
    for record in records:
        source = DOCUMENTS[name][record["place"]["start"] : record["place"]["end"]]
        assert record["text"].lstrip("$")[0] in source[:3] and source[-1] == record["text"][-1]


@given(
    strategies.lists(
        strategies.sampled_from([*"あ。$\\{}<>&\"',\n #*`|[]-", "<p>", "</p>", "<math>", "&amp;", "\\begin{a}"])
    )
)
def test_no_markup_crashes_a_reader(parser, parts):
    source = "".join(parts)
    for markup in ("markdown", "latex", "html"):
        for tree in parser.parse(source, markup):
            assert tree.is_tree and 0 <= tree.place.start <= tree.place.end <= len(source)


def test_rhoknp_and_our_reader_read_our_knp(parser):
    trees = parser.parse("\n".join(AWKWARD), "lines")
    document = rhoknp.Document.from_knp("".join(format_tree(tree, "knp") for tree in trees[:3]))
    assert [sentence.text for sentence in document.sentences] == AWKWARD[:3]
    for tree in trees:
        theirs = rhoknp.Sentence.from_knp(knp := format_tree(tree, "knp"))
        assert [(p.text, p.parent_index, p.dep_type.value) for p in theirs.phrases] == [
            (b.text, b.head, b.label) for b in tree.bunsetsu
        ]
        assert list(read_knp(knp, "")) == [tree]


def test_the_conllu_package_reads_our_conllu(parser):
    trees = parser.parse("\n".join([*AWKWARD, "定数$a$，$b$を求めよ。"]), "lines")
    theirs = conllu.parse("".join(format_tree(tree, "conllu") for tree in trees))
    assert [[token["head"] - 1 for token in sentence] for sentence in theirs] == [tree.heads for tree in trees]
    assert [token["deprel"] for token in theirs[-1]] == ["A", "P", "D", "root"]
    assert theirs[-1].to_tree().token["form"] == "求めよ。" and theirs[-1].metadata["line"] == "7"


def test_json_lines_keep_everything(parser):
    trees = parser.parse("\n".join([*AWKWARD, "点\0と\u2028線"]), "lines")
    write_trees(trees, "a.jsonl")
    back = read_trees("a.jsonl")
    assert back == trees and [tree.place for tree in back] == [tree.place for tree in trees]
    assert back[0].bunsetsu[0].confidence == pytest.approx(trees[0].bunsetsu[0].confidence, abs=1e-4)
    assert len(Path("a.jsonl").read_text(encoding="utf-8").splitlines()) == len(trees)


def test_the_text_tree_passes_no_control_character_to_the_terminal(parser):
    tree = parser.parse_sentence("定数$a$，$b$を求めよ。").with_arcs([2, 2, 3, -1], "APDD")
    assert format_tree(tree, "text") == "  ┌─A 定数\n  ├─P $a$，\n┌─D $b$を\n求めよ。\n\n"
    assert "\x1b" not in format_tree(parser.parse_sentence("点\x1b[2Jをとる。"), "text")


def test_shift_jis_needs_its_flag_and_one_bad_file_stops_no_other(nrlib):
    Path("old.txt").write_text("①の和を求めよ。", encoding="cp932")
    Path("empty").mkdir()
    Path("new.txt").write_text("積を求めよ。", encoding="utf-8")
    status, records, error = parse(nrlib, "old.txt", "none.txt", "empty", "new.txt")
    assert status == 1 and [record["text"] for record in records] == ["積を求めよ。"]
    folder, old, missing = error.splitlines()
    assert "old.txt" in old and "--encoding" in old and "none.txt" in missing and "found no" in folder
    assert parse(nrlib, "old.txt", "--encoding", "shift_jis")[1][0]["text"] == "①の和を求めよ。"
    assert "unknown encoding" in parse(nrlib, "old.txt", "--encoding", "hex")[2]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tex", "{" * 51 + "和", "nested too deeply"),
        ("a.md", ">" * 200 + " 和", "nested too deeply"),
        ("a.md", "和" * 1001, "limit of 1,000 characters"),
        ("a.txt", "和" * 1001, "limit of 1,000 characters"),
    ],
    ids=range(4),
)
def test_limits(nrlib, monkeypatch, name, text, cause):
    monkeypatch.setattr(sources, "MAX_CHARACTERS", 1000)
    Path(name).write_text(text, encoding="utf-8")
    status, records, error = parse(nrlib, name)
    assert (status, records) == (1, []) and name in error and cause in error


def test_an_overlong_sentence_is_named_and_its_neighbours_are_kept(nrlib):
    Path("a.txt").write_text(f"和を求めよ。\n{'あ' * 50_001}\n積を求めよ。", encoding="utf-8")
    status, records, error = parse(nrlib, "a.txt", "--lines")
    assert status == 1 and len(records) == 2 and "a.txt, line 2" in error and "50,000" in error


def test_empty_input_and_a_closed_pipe_are_quiet():
    command = [sys.executable, "-m", "nrlib", "parse", "--lines"]
    empty = subprocess.run(command, input=b"\n", capture_output=True)
    assert (empty.returncode, empty.stdout, empty.stderr) == (0, b"", b"")
    with subprocess.Popen(
        command, **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE), bufsize=0
    ) as process:
        process.stdin.write("和を求めよ。\n".encode())
        assert json.loads(process.stdout.readline())["text"] == "和を求めよ。"  # before the input has ended
        process.stdout.close()
        process.stdin.write("積を求めよ。\n".encode())
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def test_words_come_with_offsets_lemmas_and_formulas(nrlib):
    write({"a.txt": "点A(1, 2) を求めよ。"})
    (record,) = parse(nrlib, "a.txt", "--words")[1]
    assert [(w["start"], w["end"], w["lemma"], w["pos"], w["upos"], w["is_formula"]) for w in record["words"]] == [
        (0, 1, "点", "名詞", "NOUN", False),
        (1, 8, "A(1, 2)", "名詞", "NOUN", True),
        (9, 10, "を", "助詞", "ADP", False),
        (10, 13, "求める", "動詞", "VERB", False),
        (13, 14, "。", "特殊", "PUNCT", False),
    ]
    assert "words" not in parse(nrlib, "a.txt")[1][0]
    (sentence,) = conllu.parse(nrlib("parse", "a.txt", "--words", "--format", "conllu")[1])
    assert [token["form"] for token in sentence] == [word["text"] for word in record["words"]]
    assert sentence.metadata["text"] == record["text"]
    assert "cannot show words" in nrlib("parse", "a.txt", "--words", "--format", "text")[2]


def test_conllu_has_lf_where_the_system_ends_lines_with_crlf(monkeypatch):
    write({"a.txt": "和を求めよ。"})
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), newline="\r\n"))
    assert main(["parse", "a.txt", "--format", "conllu"]) == 0
    assert written.getvalue().endswith(b"\n\n") and b"\r" not in written.getvalue()


def test_a_cells_row_and_column_are_in_every_format(nrlib):
    write({"a.csv": 'id,text\n1,"和を\n求めよ。"\n2,積を求めよ。\n'})
    Path("a.jsonl").write_text(nrlib("parse", "a.csv")[1], encoding="utf-8")
    assert [(t.place.line, t.place.row, t.place.column) for t in read_trees("a.jsonl")] == [(2, 2, 2), (4, 3, 2)]
    assert "# row = 3\n# column = 2\n" in nrlib("parse", "a.csv", "--format", "conllu")[1]
    assert "ROW:3 COLUMN:2" in nrlib("parse", "a.csv", "--format", "knp")[1]
    assert "row" not in parse(nrlib, "a.csv", "--lines")[1][0]["place"]


def test_a_folder_gives_each_sentence_once_under_an_id_of_its_own(nrlib):
    write(
        {
            "book/a/index.md": "一つ目だ。",
            "book/b/index.md": "二つ目だ。",
            "book/b/index.txt": "三つ目だ。",
            "book/chapter.tex": "章の文だ。",
            "book/main.tex": r"\input{chapter}本の文だ。",
            "book/問題.txt": "問題だ。",
            "book/解答.txt": "解答だ。",
            "book/.ipynb_checkpoints/copy.md": "写しだ。",
            "book/scan.pdf": "%PDF-",
        }
    )
    status, records, error = parse(nrlib, "book")
    assert [(record["id"], record["text"]) for record in records] == [
        *(("a/index-1", "一つ目だ。"), ("b/index-1", "二つ目だ。"), ("b/index.2-1", "三つ目だ。")),
        *(("main-1", "章の文だ。"), ("main-2", "本の文だ。"), ("問題-1", "問題だ。"), ("解答-1", "解答だ。")),
    ]
    assert Path(records[3]["place"]["source"]) == Path("book/chapter.tex")
    assert (status, error) == (0, "nrlib: book: passed over the files of other kinds (1 .pdf)\n")
    assert len({tree.id for tree in read_knp(nrlib("parse", "book", "--format", "knp")[1], "")}) == len(records)


def test_files_that_only_include_each_other_are_not_lost(nrlib):
    write({"book/a.tex": r"甲だ。\input{b}", "book/b.tex": r"乙だ。\input{a}"})
    assert [record["text"] for record in parse(nrlib, "book")[1]] == ["甲だ。", "乙だ。"]


def test_output_into_the_folder_is_not_read_as_input():
    write({"notes/a.txt": "和を求めよ。"})
    with Path("notes/trees.txt").open("wb") as output:
        subprocess.run([sys.executable, "-m", "nrlib", "parse", "notes"], stdout=output, check=True, timeout=60)
    assert len(Path("notes/trees.txt").read_bytes().splitlines()) == 1


def test_regions_are_listed_on_request_and_faults_end_in_status_1(nrlib):
    write({"a.tex": "和を求めよ。\n% 注釈だ\n\\input{none}\n\n積を求めよ。", "b.txt": "差を求めよ。"})
    status, records, error = parse(nrlib, "a.tex", "b.txt")
    assert status == 1 and len(records) == 3 and error.startswith("nrlib: a.tex, line 3: ") and "comment" not in error
    assert parse(nrlib, "a.tex", "--left-out")[2].startswith("a.tex, line 2: comment, 3 Japanese characters\n")


def test_jobs_change_neither_the_output_nor_the_faults(nrlib):
    write({"a.txt": "".join(f"{n}の約数を{'すべて' * (n % 7)}求めよ。" for n in range(70)), "b.md": "和を求めよ。"})
    arguments = ["parse", "a.txt", "none.txt", "b.md", "--words"]
    status, out, error = nrlib(*arguments)
    assert (status, out.count("\n")) == (1, 71) and nrlib(*arguments, "--jobs", 2) == (status, out, error)


def test_workers_end_with_a_command_that_is_killed():
    command = [sys.executable, "-m", "nrlib", "parse", "--lines", "--jobs", "2"]
    write({"a.txt": "和を求めよ。\n" * 100_000})
    with subprocess.Popen([*command, "a.txt"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        workers = psutil.Process(process.pid).children()
        process.kill()
        process.communicate(timeout=60)  # the pipe closes only when every worker has ended
    assert workers


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_a_progress_bar_that_stays_out_of_the_trees():
    import termios

    write({"a.txt": "和を求めよ。"})
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    done = subprocess.run([sys.executable, "-m", "nrlib", "parse", "a.txt"], stdout=subprocess.PIPE, stderr=terminal)
    assert b"parsing:   0%|" in os.read(screen, 1000) and json.loads(done.stdout)["text"] == "和を求めよ。"
    os.close(screen)
    os.close(terminal)
