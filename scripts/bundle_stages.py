"""Train the small model's stages with today's code, and put them in data/models/stages/ in place of the old ones.

python scripts/bundle_stages.py
python scripts/bundle_stages.py --accept-stale   # after an edit that cannot change the training: only rename them
"""

import shutil
import sys

from nrlib.arithmetic import Pretraining, starting_point
from nrlib.arithmetic.seq2seq.pretraining import name_of
from nrlib.storage.files import cache_folder
from nrlib.storage.stages import BUNDLED


def bundle() -> None:
    recipe = Pretraining.of("small")
    BUNDLED.mkdir(exist_ok=True)
    current = set()
    for setting in ("LM", "LM+Arith", "Arith"):
        print(setting, starting_point(setting, recipe)[1])
        name = name_of(setting, recipe)
        current.add(name)
        for file in (f"{name}.json", f"{name}.safetensors"):
            if not (BUNDLED / file).exists():
                shutil.copyfile(cache_folder() / "stages" / file, BUNDLED / file)
    for path in BUNDLED.iterdir():
        if path.stem not in current:
            path.unlink()


def accept() -> None:
    for setting in ("LM", "LM+Arith", "Arith"):
        name = name_of(setting, Pretraining.of("small"))
        label = name.rpartition("-")[0]
        for path in list(BUNDLED.iterdir()):
            if path.stem.rpartition("-")[0] == label:
                path.rename(path.with_stem(name))


if __name__ == "__main__":
    if sys.argv[1:] == ["--accept-stale"]:
        accept()
    else:
        bundle()
