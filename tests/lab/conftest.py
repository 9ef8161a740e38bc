"""A real JupyterLab, driven by headless Chromium. Each test file launches both once, and each test has its own kernel.

The tests never sleep: they wait for what a reader would see, so a busy machine only makes them slower.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from nrlib.runs.notebooks import Notebook

CHROMIUM = os.environ.get("NRLIB_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
SETTINGS = {
    "notebook-extension/tracker": '{"windowingMode": "none"}',  # otherwise cells out of sight are not in the page
    "apputils-extension/notification": '{"fetchNews": "false"}',
}
OPTIONS = [
    "--ip=127.0.0.1",
    "--no-browser",
    "--allow-root",
    "--ServerApp.port_retries=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
]
PATIENCE = 300_000  # milliseconds
expect.set_options(timeout=PATIENCE)

_NOTEBOOK = "jupyterapp.shell.currentWidget"
_KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle";
}"""


class Lab:
    """One notebook in a browser tab, in the test's own folder."""

    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.explorer = page.locator(".jp-OutputArea-output > .widget-vbox")

    def open(self, *sources):
        """Run a notebook of these cells, and give its explorer."""
        return self._open(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources]))

    def open_course(self, number, changes=""):
        """Run one of the course's notebooks at its smoke profile, and give its explorer."""
        notebook = nbformat.read(Notebook.find(number).path, 4)
        for cell in notebook.cells:
            if "parameters" in cell.metadata.get("tags", []):
                cell.source += f"\nprofile = 'smoke'\n{changes}"
        return self._open(notebook)

    def _open(self, notebook):
        notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        nbformat.write(notebook, "open.ipynb")
        self.page.goto(self.url)
        self.page.wait_for_function(_KERNEL_IS_READY)
        assert self.run_all() == ""
        return self.explorer

    def run_all(self):
        """Choose "Run All Cells", and give the error that stopped them, if one did."""
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.commands.execute('notebook:run-all-cells'))")
        outputs = self.page.evaluate(f"{_NOTEBOOK}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])")
        return "".join(f"{output['ename']}: {output['evalue']}" for output in outputs if "ename" in output)

    def set_parameter(self, name, value):
        """Add a line to the cell of parameters."""
        script = f"""line => {{
            const cell = [...{_NOTEBOOK}.model.cells].find(cell => cell.getMetadata("tags")?.includes("parameters"));
            cell.sharedModel.setSource(cell.sharedModel.getSource() + line);
        }}"""
        self.page.evaluate(script, f"\n{name} = {value!r}")

    def restart(self):
        """Restart the kernel, and run all cells."""
        self.page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        self.page.evaluate(f"{_NOTEBOOK}.sessionContext.restartKernel()")
        self.page.wait_for_function(_KERNEL_IS_READY)
        assert self.run_all() == ""

    def changes_picture(self, action):
        """Do something, and wait for the explorer to show another picture."""
        picture = self.explorer.locator("img.widget-image")
        before = picture.get_attribute("src")
        action()
        expect(picture).not_to_have_attribute("src", before)

    def assert_scrolls(self, picture):
        """The picture keeps its size although it is wider than the window, and its right end can be reached."""
        self.page.wait_for_function("image => image.naturalWidth > innerWidth", arg=picture.element_handle())
        assert picture.evaluate("image => image.width === image.naturalWidth")
        picture.evaluate("image => image.scrollIntoView({block: 'center'})")
        box = picture.bounding_box()
        self.page.mouse.move(self.page.viewport_size["width"] / 2, box["y"] + box["height"] / 2)
        self.page.mouse.wheel(box["width"], 0)
        at_the_end = "image => image.getBoundingClientRect().right <= innerWidth"
        self.page.wait_for_function(at_the_end, arg=picture.element_handle())


def answers(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200
    except OSError:
        return False


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium: put it on the PATH, or set NRLIB_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """The address and token of a JupyterLab that serves every test's folder."""
    home = tmp_path_factory.mktemp("lab")
    for name, text in SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(text)
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    for name in ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]:
        environment[name] = str(home)
    environment |= {"NRLIB_CACHE": "cache", "NRLIB_MIRROR": "mirror"}  # in each test's folder
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    address, token = f"http://127.0.0.1:{port}", secrets.token_hex()

    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", f"--IdentityProvider.token={token}", *OPTIONS]
    process = subprocess.Popen(command, env=environment, cwd=tmp_path_factory.getbasetemp())
    try:
        while not answers(f"{address}/api"):
            assert process.poll() is None
            time.sleep(0.2)
        yield address, token
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def lab(browser, server, tmp_path):
    address, token = server
    folder = tmp_path.name
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        yield Lab(page, f"{address}/lab/workspaces/{folder}/tree/{folder}/open.ipynb?token={token}")
        # Whatever a test typed has stayed text.
        assert page.evaluate("window.attacked") is None
        assert not page.locator(".widget-vbox script").count()
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
