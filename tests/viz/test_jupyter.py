import base64
import subprocess
import sys

import nbformat
from nbclient import NotebookClient


def test_trees_draw_themselves_in_a_kernel(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    sources = [
        "from nrlib.parsing import TextParser\nparser = TextParser.load()",
        "import sys\n'matplotlib' in sys.modules",
        r"parser.parse_sentence(r'$\frac12 \le x$<script>を解け。')",
        "parser.parse('解を求めよ。' * 12)",
        "parser.parse('')",
        "parser.parse_sentence('解を求めよ。').with_arcs([7, -1], 'DD')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3", startup_timeout=300).execute()
    _, (imported,), (sentence,), treebank, (empty,), (invalid,) = (cell.outputs for cell in notebook.cells)

    assert imported.data["text/plain"] == "False"
    assert base64.b64decode(sentence.data["image/png"]).startswith(b"\x89PNG")
    assert sentence.metadata["image/png"]["unconfined"]
    assert sum("image/png" in output.get("data", {}) for output in treebank) == 10
    assert treebank[-1].text == "12 sentences in all\n"
    assert empty.text == "0 sentences in all\n"
    assert list(invalid.data) == ["text/plain"]


def test_outside_jupyter_nothing_is_registered_or_imported():
    for code in ["import nrlib, sys; assert 'IPython' not in sys.modules", "import IPython, nrlib"]:
        subprocess.run([sys.executable, "-c", code], check=True)
