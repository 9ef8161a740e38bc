"""Train the small model's stages with today's code, and put them in data/models/stages/ in place of the old ones.

python scripts/bundle_stages.py
"""

import shutil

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


if __name__ == "__main__":
    bundle()
