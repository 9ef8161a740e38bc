"""The notebooks and the manual as a static site, which Sphinx builds with MyST-NB.

The site needs no server and no network: its search and MathJax are scripts beside the pages.
"""

import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from nrlib.errors import NrlibError
from nrlib.storage.files import NOTEBOOKS

_LIBRARIES = ("sphinx", "myst_nb", "furo", "sphinx-mathjax-offline")
_PAGES = ("notebooks/*.ipynb", "docs/*", "data/README.md")
_CONFIGURATION = {
    "project": "nrlib",
    "extensions": ["myst_nb", "sphinx-mathjax-offline"],
    "html_theme": "furo",
    "html_title": "nrlib",
    "html_static_path": ["static"],
    "html_css_files": ["nrlib.css"],
    "html_show_copyright": False,
    "html_copy_source": False,
    "nb_execution_mode": "off",  # the pages show the stored outputs
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 4,  # so that links to sections are written as on GitHub
}
_INDEX = """\
# nrlib

Notebooks on how neural models handle mathematics. They replicate two Japanese papers, and then go past them.
Begin with [notebook 00](notebooks/00_start_here.ipynb), which trains a model for each paper.

These pages show each notebook's stored outputs. To change a setting or use an explorer, open it in JupyterLab.
"""
# Our code has lines of up to 120 characters, and pandas leaves the look of its tables to Jupyter.
_STYLE = """\
@media (min-width: 97em) { .content { width: 60em; } }
.cell_input pre { white-space: pre-wrap; }
.cell_output { overflow-x: auto; }
.cell_output table { border: none; border-collapse: collapse; font-size: 0.85em; }
.cell_output :is(td, th) { border: none; border-bottom: 1px solid #8884; padding: 0.2em 0.6em; }
"""
_CHAPTERS = {
    "Numerical reasoning": ["notebooks/0*"],
    "Parsing math text": ["notebooks/1*"],
    "The manual": ["docs/*", "data/README"],
}


def export(out: Path) -> Path:
    """Write the site into the folder `out`, and return its first page. Sphinx's warnings go to standard error."""
    if missing := [name for name in _LIBRARIES if not find_spec(name)]:
        raise NrlibError(f"the site needs {missing[0]}: install nrlib's extra `site`, as in pip install '.[site]'")
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    with tempfile.TemporaryDirectory() as temporary, docutils_namespace():
        # Sphinx and MyST-NB keep working files beside the pages, so the pages are built here and then copied.
        sources, doctrees, pages = (Path(temporary) / name for name in ("sources", "doctrees", "pages"))
        _gather(sources)
        sphinx = Sphinx(sources, None, pages, doctrees, "html", _CONFIGURATION, status=None, warning=sys.stderr)
        sphinx.build()
        shutil.copytree(pages, out, dirs_exist_ok=True)
    return out / "index.html"


def _gather(sources: Path) -> None:
    """Copy the pages into `sources`, under an index that lists them by chapter."""
    root = NOTEBOOKS.parent
    for pattern in _PAGES:
        (sources / pattern).parent.mkdir(parents=True)
        for path in root.glob(pattern):
            shutil.copyfile(path, sources / path.relative_to(root))
    (sources / "static").mkdir()
    (sources / "static/nrlib.css").write_text(_STYLE, encoding="utf-8")
    lines = [_INDEX]
    for caption, patterns in _CHAPTERS.items():
        lines += ["```{toctree}", f":caption: {caption}", ":glob:", ":maxdepth: 1", *patterns, "```"]
    (sources / "index.md").write_text("\n".join(lines), encoding="utf-8")
