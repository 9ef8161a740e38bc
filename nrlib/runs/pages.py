"""The notebooks and the manual as static HTML."""

import re
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter

from nrlib.storage.files import NOTEBOOKS, replacing


def export(out: Path) -> Path:
    """Write each notebook with its stored outputs, and the pages that they link to. Returns the index."""
    root, exporter = NOTEBOOKS.parent, HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    pages = {path: nbformat.read(path, 4) for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    for path in [*sorted(root.glob("docs/*.md")), root / "data/README.md"]:
        pages[path] = _prose(path.read_text(encoding="utf-8"))
    titles = {path: page.cells[0].source.partition("\n")[0].lstrip("# ") for path, page in pages.items()}
    links = [f"- [{title}]({path.relative_to(root).as_posix()})" for path, title in titles.items()]
    pages[root / "index.md"] = _prose("\n".join(["# nrlib", "", *links]))
    for path, page in pages.items():
        for cell in page.cells:
            if cell.cell_type == "markdown":
                cell.source = re.sub(r"(\]\([\w./-]+)\.(?:ipynb|md)\b", r"\1.html", cell.source)
        html, _ = exporter.from_notebook_node(page, {"metadata": {"name": titles.get(path, "nrlib")}})
        with replacing(out / path.relative_to(root).with_suffix(".html")) as partial:
            partial.write_text(html, encoding="utf-8")
    return out / "index.html"


def _prose(markdown: str) -> nbformat.NotebookNode:
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(markdown)])
