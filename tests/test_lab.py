"""Each explorer in a real JupyterLab, driven by headless Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from nrlib.parsing import read_trees
from nrlib.runs.notebooks import Notebook

CHROMIUM = os.environ.get("NRLIB_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: put it on the PATH, or set NRLIB_CHROMIUM")
ATTACK = "<script>window.attacked=1</script><img src=x onerror=window.attacked=1>"
SETTINGS = {
    "notebook-extension/tracker": '{"windowingMode": "none"}',  # otherwise cells out of sight are not in the page
    "apputils-extension/notification": '{"fetchNews": "false"}',
}
PATIENCE = 300_000  # milliseconds
expect.set_options(timeout=PATIENCE)


def answers(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200
    except OSError:
        return False


@pytest.fixture
def lab(tmp_path):
    """Run a notebook at its smoke profile as a reader would, and give its explorer."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port, token = listener.getsockname()[1], secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | dict.fromkeys(
        folders, str(tmp_path / ".lab")
    )
    for name, text in SETTINGS.items():
        path = tmp_path / f".lab/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(text)
    options = [f"--port={port}", "--ip=127.0.0.1", f"--IdentityProvider.token={token}", "--no-browser", "--allow-root"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], env=environment)
    try:
        while not answers(f"http://127.0.0.1:{port}/api"):
            assert server.poll() is None
            time.sleep(0.2)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_default_timeout(PATIENCE)

            def run(number, changes=""):
                notebook = nbformat.read(Notebook.find(number).path, 4)
                for cell in notebook.cells:
                    if cell.cell_type == "code":
                        cell.outputs, cell.execution_count = [], None
                        cell.source += f"\nprofile = 'smoke'\n{changes}" * (
                            "parameters" in cell.metadata.get("tags", [])
                        )
                notebook.cells.append(nbformat.v4.new_code_cell("print('the' + ' very end')"))
                nbformat.write(notebook, "open.ipynb")
                page.goto(f"http://127.0.0.1:{port}/lab/tree/open.ipynb?token={token}")
                page.get_by_text("| Idle").wait_for()
                page.evaluate("void jupyterapp.restored.then(() => jupyterapp.commands.execute('runmenu:run-all'))")
                errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']", has_text="Traceback")
                page.get_by_text("the very end").or_(errors).first.wait_for(state="attached")
                assert not errors.all_inner_texts()
                return page.locator(".jp-OutputArea-output > .widget-vbox")

            yield run
            assert page.evaluate("window.attacked") is None and not page.locator(".widget-vbox script").count()
    finally:
        server.terminate()
        server.wait()


def enter(box, text):
    box.fill(text)
    box.press("Enter")
    box.blur()


def changes_picture(explorer, action):
    picture = explorer.locator("img.widget-image")
    before = picture.get_attribute("src")
    action()
    expect(picture).not_to_have_attribute("src", before)


def test_03_answers_a_typed_problem(lab):
    explorer = lab("03")
    box = explorer.get_by_label("Problem")
    changes_picture(explorer, lambda: enter(box, "a = 71 ^ 2, b = 5 * 6, c = 1 ^ 1, a ="))
    expect(explorer).to_contain_text("The answer is 71")
    changes_picture(explorer, lambda: explorer.get_by_label("Model").select_option("LM"))
    enter(box, ATTACK)
    expect(explorer).to_contain_text("unknown symbol '<'")


def test_06_steps_through_a_typed_problem(lab):
    explorer = lab("06")
    enter(explorer.get_by_label("Problem"), "q = p - 9, p = 4, q =")
    expect(explorer).to_contain_text("answer -5")
    expect(explorer).not_to_contain_text("q = 4 - 9")
    for _ in range(4):
        explorer.get_by_role("slider").press("ArrowRight")
    expect(explorer).to_contain_text("q = 4 - 9")
    enter(explorer.get_by_label("Problem"), ATTACK)
    expect(explorer).to_contain_text("unknown symbol '<'")


def test_13_steps_through_the_errors(lab):
    explorer = lab("13")
    changes_picture(explorer, lambda: enter(explorer.get_by_label("Sentence"), "2"))
    changes_picture(explorer, lambda: explorer.get_by_label("Show").select_option(index=3))


def test_14_finds_a_typed_formulas_neighbours_in_the_readers_own_runs(lab, nrlib):
    Path("mine.toml").write_text('notebook = "11"\nparameters.profile = "smoke"\ngrid.formulas = ["math", "exprbert"]')
    assert nrlib("sweep", "mine.toml")[0] == 0
    explorer = lab("14", "run = 'runs/mine'")
    table = explorer.locator("table")
    before = table.text_content()
    enter(explorer.get_by_label("Text"), f"点${ATTACK}$をとる。")
    expect(table).not_to_have_text(before)
    enter(explorer.get_by_label("Text"), ATTACK)
    expect(explorer).to_contain_text("has no formula")


def test_15_parses_pasted_text_and_saves_a_correction(parser, lab):
    explorer = lab("15")
    changes_picture(explorer, lambda: enter(explorer.get_by_label("Text"), f"赤い箱のふたを開ける。{ATTACK}を解け。"))
    expect(explorer.get_by_label("Sentence")).to_contain_text("2. <script>window.attacked=1</script>")
    changes_picture(explorer, lambda: explorer.get_by_label("Head").select_option(label="4. 開ける。"))
    explorer.get_by_role("button", name="Save this tree").click()
    expect(explorer).to_contain_text("Saved")
    assert read_trees("runs/corrections.jsonl")[0].heads == [3, 2, 3, -1]
    changes_picture(explorer, lambda: explorer.get_by_label("Sentence").select_option(index=1))
