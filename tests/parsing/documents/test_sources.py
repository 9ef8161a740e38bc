import io
import json
import pickle
from itertools import count, islice
from pathlib import Path

import pytest

from nrlib import NrlibError
from nrlib.parsing import load_math_text
from nrlib.parsing.documents.markups import guess_markup
from nrlib.parsing.documents.sources import DocumentError, read_file, read_sentences

INPUTS = Path(__file__).parent / "inputs"
CASES = [json.loads(line) for line in (INPUTS / "expected.jsonl").read_text(encoding="utf-8").splitlines()]


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_small_documents(case):
    if "error" in case:
        with pytest.raises(NrlibError, match=case["error"]):
            list(read_file(INPUTS / case["file"]))
        return
    found = [squeezed(text) for text, _ in read_file(INPUTS / case["file"])]
    assert {squeezed(text) for text in case.get("sentences", [])} <= set(found)
    assert all(squeezed(text) in "\n".join(found) for text in case.get("has", []))
    assert not any(squeezed(text) in "\n".join(found) for text in case.get("lacks", []))
    assert len(found) == case.get("count", len(found))


@pytest.mark.parametrize("name", ["titles.tex", "myst.md", "less_than.html", "title_semicolons.csv", "notebook.ipynb"])
def test_files_from_windows_read_the_same(name):
    Path(name).write_text((INPUTS / name).read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert [(text, place[1:]) for text, place in read_file(name)] == [
        (text, place[1:]) for text, place in read_file(INPUTS / name)
    ]


@pytest.mark.parametrize("mark", ",;\t")
def test_cells_have_a_spreadsheets_numbers(cells, mark):
    table = '試験, 前期\n\n番¦問¦点\n1¦"$a$, $b$を\n""求めよ"""¦1\n2¦"閉じない¦2\n3¦"次だ"¦3'.replace("¦", mark)
    found = cells(table, "csv")
    assert [found[text] for text in ('$a$, $b$を"求めよ"', '"閉じない', "次だ")] == [(4, 2), (5, 2), (6, 2)]


@pytest.mark.parametrize("escaped", [False, True])
def test_a_notebooks_places_are_in_its_file(escaped):
    notebook = [
        {"cell_type": "code", "source": ["x  # 注"], "outputs": [{"text": ["出力"]}]},
        {"cell_type": "markdown", "source": ["# 題\n", '"𠮷"と$\\pi$を\n', "求めよ。"]},
    ]
    text = json.dumps({"cells": notebook}, ensure_ascii=escaped, indent=1)
    regions = []
    (_, _), (sentence, place) = read_sentences(io.StringIO(text), "a", "ipynb", regions.append)
    assert sentence == '"𠮷"と$\\pi$を求めよ。'
    assert "".join(json.loads(f'["{text[place.start : place.end]}"]')).replace("\n", "") == sentence
    assert [(region.reason, region.characters) for region in regions] == [("code", 1), ("code", 2)]


def test_a_sentence_that_runs_on_into_the_next_cell_is_placed_whole():
    cells = [{"cell_type": "markdown", "source": source} for source in ("式", "$$x$$を得る。")]
    text = json.dumps({"cells": cells}, ensure_ascii=False)
    [(sentence, place)] = read_sentences(io.StringIO(text), "a", "ipynb")
    assert (sentence, place.start, place.end) == ("式$$x$$を得る。", text.index("式"), text.index("。") + 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "is a PDF file"),
        ("a.txt", b"%PDF-1.7\n\xe2\xe3", "is a PDF file"),
        ("a.docx", b"PK\x03\x04\xff", "is a Word document"),
        ("a.ipynb", b'{\n"cells": [', "line 2: not a notebook's JSON"),
        ("a.ipynb", b"[]", "no list of cells"),
    ],
)
def test_unread_formats_are_refused_by_name(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(NrlibError, match=cause) as error:
        list(read_file(name))
    assert "encoding" not in str(error.value)


@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "shift_jis"), ("a.txt", "iso2022_jp"), ("a.md", "utf-16")])
def test_another_encoding_needs_its_name(name, encoding):
    Path(name).write_text("和を求めよ。", encoding=encoding)
    with pytest.raises(NrlibError, match="--encoding"):
        list(read_file(name))
    assert [text for text, _ in read_file(name, encoding=encoding)] == ["和を求めよ。"]


def test_a_file_with_no_sentence_says_so():
    Path("a.md").write_text("Only English.", encoding="utf-8")
    with pytest.raises(DocumentError, match=r"no Japanese sentence.*--encoding") as error:
        list(read_file("a.md"))
    assert pickle.loads(pickle.dumps(error.value)).faults == error.value.faults  # as a process pool passes it


@pytest.mark.parametrize(("markup", "line"), [("text", "和を求めよ。\n"), ("text", "・和\n"), ("lines", "和\n")])
def test_plain_text_is_read_as_it_comes(markup, line):
    numbers = count(1)

    class Endless:
        def readline(self, limit):
            assert next(numbers) < 7_000
            return line

    found = list(islice(read_sentences(Endless(), "a", markup), 5_000))
    assert found[-1] == (line.strip(), ("a", 5_000, 4_999 * len(line), 5_000 * len(line) - 1, None, None))


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        (r"\section{和}$a$を\emph{求めよ}。", "latex"),
        (r"\begin{theorem}和は正だ。\end{theorem}", "latex"),
        ("# 和\n**和**を求めよ。", "markdown"),
        ("<p>和を求めよ。</p>", "html"),
        (r"$a<p>\text{和}$と\begin{align}x\end{align}と2**3**4を求めよ。", "text"),
    ],
)
def test_guessing_the_markup(text, markup):
    assert guess_markup(text) == markup


def test_math_text_is_read_as_the_command_reads():
    Path("a.tex").write_text("\\section{和の公式}\\url{a%b}\n\n和を求めよ。\\input{none}", encoding="utf-8")
    Path("b.md").write_text("# 題名\n和を求めよ。積を求めよ。", encoding="utf-8")
    with pytest.warns(UserWarning, match="cannot include none"):
        assert load_math_text(".") == ["和の公式", "和を求めよ。", "積を求めよ。"]
