"""`nrlib parse --jobs 2` against `--jobs 1`, on two idle cores: python tests/benchmarks/parse_jobs.py [SENTENCES]

The input is the bundled treebanks' text, in a folder of 20 Markdown files. Each number of jobs parses a quarter of it
and then all of it, so that memory can be seen to stay flat. Times include starting the command.
"""

import hashlib
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import psutil

from nrlib.parsing import load_treebank

FILES = 20


def write_documents(folder, count):
    texts = [tree.text for part in ("exam", "prose", "web") for tree in load_treebank(part)]
    sentences = list(islice(cycle(texts), count))
    for number in range(FILES):
        (folder / f"{number:02}.md").write_text("\n\n".join(sentences[number::FILES]), encoding="utf-8")
    return sorted(folder.glob("*.md"))


def memory(process):
    """The bytes that a process and its children hold. A page that they share counts once for each."""
    with suppress(psutil.NoSuchProcess):
        return sum(member.memory_info().rss for member in [process, *process.children()])
    return 0


def measure(files, jobs):
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = psutil.Popen([sys.executable, "-m", "nrlib", "parse", *files, "--jobs", str(jobs)], stdout=output)
        peak = 0
        while process.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        assert process.returncode == 0
        output.seek(0)
        trees = output.read()
    digest = hashlib.sha256(trees).hexdigest()[:8]
    return {"jobs": jobs, "sentences": trees.count(b"\n"), "seconds": seconds, "peak_mb": peak / 1e6, "output": digest}


def main(count=12_000):
    with tempfile.TemporaryDirectory() as folder:
        files = write_documents(Path(folder), int(count))
        rows = [measure(some, jobs) for some in (files[: FILES // 4], files) for jobs in (1, 2)]
    print(pd.DataFrame(rows).round(1).to_string(index=False))
    one, two = rows[-2:]
    assert one["output"] == two["output"], "the outputs differ"
    print(f"Two jobs are {one['seconds'] / two['seconds']:.2f} times as fast, with the same output.")


if __name__ == "__main__":
    main(*sys.argv[1:])
