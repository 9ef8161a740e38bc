"""Downloads from a server on loopback that fails in the ways that real ones do."""

import hashlib
import threading
import time
from collections import defaultdict
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

from nrlib import NrlibError
from nrlib.storage import downloads, http_client
from nrlib.storage.downloads import PinnedFile, github_archive, github_files

PREFIX = "/owner/repo/abc/"


def contents(name):
    return f"the text of {name}".encode()


def pinned(*names):
    return [PinnedFile("owner/repo", "abc", name, hashlib.sha256(contents(name)).hexdigest()) for name in names]


def cached_files():
    return sorted(path.name for path in Path("cache").rglob("*") if path.is_file())


class Handler(BaseHTTPRequestHandler):
    """Serves every name, after playing the faults that a test has queued for it."""

    def do_GET(self):
        name = unquote(self.path.partition("?")[0]).removeprefix(PREFIX)
        self.server.requests.append((name, time.monotonic()))
        faults = self.server.faults[name]
        if not (faults and faults.pop(0)(self)):
            self.answer(200, contents(name))

    def answer(self, code, body=b"", headers=()):
        self.send_response(code)
        for key, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


def status(code, retry_after=None):
    return lambda handler: handler.answer(code, headers={} if retry_after is None else {"Retry-After": retry_after})


def cut_short(handler):
    return handler.answer(200, b"the", {"Content-Length": 1000})


def hang_up(_):
    return True


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(http_client, "FIRST_WAIT", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], defaultdict(list)
        monkeypatch.setenv("NRLIB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def asked(server):
    return [name for name, _ in server.requests]


def test_files_come_in_order_with_progress_and_only_once(server, capsys):
    names = [f"{n}.md" for n in range(30)]
    for _ in range(2):
        paths = github_files(pinned(*names, "0.md"))
        assert [path.read_bytes() for path in paths] == [contents(name) for name in [*names, "0.md"]]
    assert sorted(asked(server)) == sorted(names)
    assert "30/30" in capsys.readouterr().err


def test_several_files_are_in_flight_at_once(server):
    together = threading.Barrier(4, timeout=60)
    for name in "abcd":
        server.faults[name] = [lambda _: together.wait() is None]
    github_files(pinned(*"abcd"))
    assert not together.broken


@pytest.mark.parametrize("name", ["数学/第1問 (解答).tex", "C#/100%25 + a?.md"])
def test_a_path_is_quoted(server, name):
    assert github_files(pinned(name))[0].read_bytes() == contents(name)


def test_passing_failures_are_tried_again(server):
    server.faults["a"] = [status(503), cut_short, hang_up, status(500, retry_after="soon")]
    assert github_files(pinned("a"))[0].read_bytes() == contents("a")
    assert cached_files() == ["a"]


@pytest.mark.parametrize(
    "fault",
    [
        status(429, retry_after=1),
        status(403, retry_after=1),
        status(429),
        lambda handler: status(503, formatdate(time.time() + 2, usegmt=True))(handler),
    ],
)
def test_the_next_attempt_waits_as_long_as_the_server_asks(server, monkeypatch, fault):
    monkeypatch.setattr(http_client, "RATE_LIMIT_WAIT", 1)
    server.faults["a"] = [fault]
    github_files(pinned("a"))
    (_, refused), (_, served) = server.requests
    assert served - refused >= 0.99


def test_a_rate_limit_holds_back_other_files_too(server, monkeypatch):
    monkeypatch.setattr(http_client, "ATTEMPTS", 1)
    server.faults["a"] = [status(429, retry_after=1)]
    client, folder = http_client.Client(), f"http://127.0.0.1:{server.server_port}{PREFIX}"
    with pytest.raises(http_client.TransferError):
        client.download(folder + "a", Path("a"))
    client.download(folder + "b", Path("b"))
    (_, refused), (_, served) = server.requests
    assert served - refused >= 0.99


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [
        (status(502), "HTTP 502 Bad Gateway, in 5 attempts", 5),
        (status(429, retry_after=0), "HTTP 429 Too Many Requests", 5),
        (status(429, retry_after=3600), "HTTP 429 .* 60 minutes", 1),
        (status(403), "HTTP 403 Forbidden", 1),
        (hang_up, "the connection failed", 5),
    ],
)
def test_a_lasting_failure_gives_its_cause(server, fault, cause, attempts):
    server.faults["a.md"] = [fault] * 9
    with pytest.raises(NrlibError, match=rf"^cannot get .*/a\.md \({cause}.*$"):
        github_files(pinned("a.md"))
    assert len(server.requests) == attempts
    assert not cached_files()


def test_a_failure_ends_the_waits_of_other_files(server):
    waiting = threading.Event()
    server.faults["a"] = [lambda handler: status(429, retry_after=500)(handler) and not waiting.set()]
    server.faults["b"] = [lambda handler: waiting.wait() and status(403)(handler)]
    with pytest.raises(NrlibError, match="HTTP 403"):
        github_files(pinned("b", "a"))
    assert asked(server).count("a") == 1


def test_an_interrupted_download_resumes(server, monkeypatch):
    monkeypatch.setattr(downloads, "AT_ONCE", 1)
    server.faults["c"] = [cut_short] * http_client.ATTEMPTS
    with pytest.raises(NrlibError, match="run this again to resume"):
        github_files(pinned(*"abc"))
    assert cached_files() == ["a", "b"]
    server.requests.clear()
    github_files(pinned(*"abc"))
    assert asked(server) == ["c"]


def test_vanished_and_changed_files_are_named_after_the_rest_have_arrived(server):
    server.faults["消えた.tex"] = [status(404)]
    server.faults["b"] = [lambda handler: handler.answer(200, b"another text")]
    message = r"repo/abc/消えた\.tex, which is not there \(HTTP 404 Not Found\); .*/b does not hold the pinned contents"
    with pytest.raises(NrlibError, match=message):
        github_files(pinned("消えた.tex", *"abc"))
    assert cached_files() == ["a", "c"]


def test_a_vanished_repository_does_not_fill_the_screen():
    with pytest.raises(NrlibError, match="and 95 more files"):
        github_files(pinned(*map(str, range(100))))


def test_a_damaged_copy_in_the_cache_is_fetched_again(server):
    github_files(pinned("a"))[0].write_bytes(b"")
    assert github_files(pinned("a"))[0].read_bytes() == contents("a")


def test_an_archive_is_judged_by_the_caller(server):
    assert github_archive("owner/repo", "abc", lambda path: b"archive/abc.tar.gz" in path.read_bytes()).is_file()
    with pytest.raises(NrlibError, match="does not hold the pinned contents"):
        github_archive("owner/repo", "abc", lambda _: False)


@pytest.mark.parametrize("prefix", ["", "~/"])
def test_the_mirror_and_the_cache_are_the_same_folders_in_jupyterlab(tmp_path, monkeypatch, prefix):
    file = tmp_path / f"copies{PREFIX}数学.md"
    file.parent.mkdir(parents=True)
    file.write_bytes(contents("数学.md"))
    Path("run.py").touch()
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    for name, value in {"HOME": tmp_path, "NRLIB_MIRROR": f"{prefix}copies", "NRLIB_CACHE": f"{prefix}kept"}.items():
        monkeypatch.setenv(name, str(value))
    assert github_files(pinned("数学.md"))[0].samefile(tmp_path / f"kept{PREFIX}数学.md")


def test_a_cache_that_cannot_be_written_is_named(server):
    Path("cache").touch()
    with pytest.raises(NrlibError, match=r"cannot write .* set NRLIB_CACHE"):
        github_files(pinned("a"))
