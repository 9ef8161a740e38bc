"""Stored runs of the parser, sorted into the settings of the paper's Table 3 and compared."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from pathlib import PurePath
from statistics import variance
from typing import NamedTuple, Self

import pandas as pd
from scipy.special import stdtrit

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.loaders import load_corpus
from nrlib.parsing.metrics import gain, score
from nrlib.parsing.trees import Sentence, Treebank
from nrlib.stats import Estimate


def encoder_name(name: str, layers: int) -> str:
    """An encoder as a verdict names it, from a run's `encoder` and its `layers`, where 0 means all."""
    short = PurePath(name).name
    return f"{layers} layers of {short}" if layers else short


class Setting(NamedTuple):
    """A row of Table 3, by the parameters of notebook 12."""

    mlm: str
    formulas: str
    has_math_trees: bool


SETTINGS = {  # the paper's six in its order, then our controls
    "① [UNK]": Setting("none", "unk", False),
    "MLM, ExprBERT": Setting("math", "exprbert", False),
    "MLM, Mixed": Setting("math", "mixed", False),
    "② MLM, [MATH]": Setting("math", "math", False),
    "math trees, [MATH]": Setting("none", "math", True),
    "③ MLM, math trees, [MATH]": Setting("math", "math", True),
    "MLM, [UNK]": Setting("math", "unk", False),
    "[MATH]": Setting("none", "math", False),
    "non-math MLM, [MATH]": Setting("general", "math", False),
}
# The runs of one setting must agree in these, or they would not be seeds and folds of one experiment.
_SHARED = (
    *("encoder", "layers", "formula_layers", "dropout", "freeze_embeddings", "distance"),
    *("corpus", "sentences", "validation_share", "math_corpus", "math_sentences"),
    *("epochs", "batch_size", "encoder_rate", "scorer_rate", "choose_by"),
)
_SHARED_BY_MLM = ("math_text", "mlm_epochs", "mlm_rate", "token_rate")
_MLM_TEXT = ("math_text", "mlm_sentences")
_MOST_SEEDS = 100
_TEST_SETS = {
    "treebank": "model-written test",
    "treebank+prose": "model-written test",
    "entrance": "real exams, model-labelled",
}


class StoredParses:
    """What runs of notebook 12 made of the math trees, by setting and seed. A seed's folds together are one parse.

    Where a setting has runs on several MLM texts, the text with the most seeds counts, and of those the largest.

    Args:
        heads: `load_table(folder, "heads")` of the runs.
        stand_ins: The same of other runs on the same trees, for the settings that the first lack.
        math_corpus: Where the gold trees are, if not where the runs say.

    Attributes:
        gold: The trees that every run parsed.
        parses: `parses[setting][seed]` is a list of trees like `gold`. Only settings with runs are there.
        SETTINGS: Every setting's name: the paper's six in its order, and three controls.
    """

    SETTINGS = tuple(SETTINGS)

    def __init__(self, heads: pd.DataFrame, stand_ins: pd.DataFrame | None = None, math_corpus: str = "") -> None:
        self._rows = _by_setting(heads)
        if not self._rows:
            raise NrlibError("none of the runs is a setting of Table 3: see the table at the top of notebook 12")
        corpora = sorted({rows.math_corpus.iloc[0] for seeds in self._rows.values() for rows in seeds.values()})
        if len(corpora) > 1:
            raise NrlibError(f"the runs were tested on different trees ({', '.join(corpora)}): give a folder with one")
        self._math_corpus = corpora[0]
        if stand_ins is not None:
            for name, seeds in _by_setting(stand_ins[stand_ins.math_corpus == self._math_corpus]).items():
                self._rows.setdefault(name, seeds)

        tables = [rows for seeds in self._rows.values() for rows in seeds.values()]
        shared_ids = set.intersection(*(set(rows.id) for rows in tables))
        self._keep(tree for tree in load_corpus(math_corpus or self._math_corpus) if tree.id in shared_ids)

    def __contains__(self, setting: str) -> bool:
        return setting in self.parses

    def first(self, setting: str) -> list[Sentence]:
        """The parse by a setting's first seed. A setting with no run is an error that says how to make one."""
        if setting not in self:
            mlm, formulas, has_math_trees = SETTINGS[setting]
            wanted = f"mlm={mlm}, formulas={formulas} and {'a' if has_math_trees else 'no'} fold"
            raise NrlibError(f"the runs lack the setting {setting}: run notebook 12 with {wanted}")
        return next(iter(self.parses[setting].values()))

    def shared_seeds(self, first: str, second: str) -> list[int]:
        """The seeds with which both settings have run, ascending."""
        return [seed for seed in self.parses.get(first, {}) if seed in self.parses.get(second, {})]

    def only(self, is_wanted: Callable[[Sentence], bool]) -> Self:
        """The same runs, on those gold trees for which `is_wanted` is true."""
        part = copy(self)
        part._keep(filter(is_wanted, self.gold))
        return part

    def accuracies(self) -> pd.DataFrame:
        """The unforced accuracy in percent, with one row a seed and one column a setting."""
        return pd.DataFrame(self._accuracies).sort_index().rename_axis("seed")

    def seed_noise(self) -> float:
        """The points by which two runs of one setting may differ (95%), or 0 if no setting has two seeds.

        It is t · s · √2, where s² is the variance over seeds, pooled over the settings.
        """
        deviation, freedom = self._seed_deviation()
        return float(stdtrit(freedom, 0.975)) * deviation * math.sqrt(2) if freedom else 0.0

    def gap(self, worse: str, better: str) -> Estimate:
        """The unforced accuracy of the setting `better` less that of `worse`, with its 95% interval.

        The interval covers the choice of sentences, by a paired bootstrap of their first seeds, and the luck of
        training. If they share two or more seeds, the gap is the mean over those, and the luck is their spread.
        Otherwise the gap is that of their first seeds, and the luck is `seed_noise`.
        """
        return self._with_luck(worse, better, gain(self.gold, self.first(worse), self.first(better)))

    def seeds_to_decide(self, worse: str, better: str, margin: float) -> int | None:
        """How many seeds of each setting would give their `gap` a verdict, if it and `seed_noise` stayed as they are.

        That takes an interval that lies above zero or below the `margin`.

        Returns:
            None if no setting has two seeds, or if even 100 would not do, so that it takes more test sentences.
        """
        deviation, freedom = self._seed_deviation()
        if not freedom:
            return None
        by_sentences = gain(self.gold, self.first(worse), self.first(better))
        value = self._with_luck(worse, better, by_sentences).value
        widest = max(value, margin - value)
        for seeds in range(2, _MOST_SEEDS + 1):
            by_seeds = stdtrit(seeds - 1, 0.975) * deviation * math.sqrt(2 / seeds)
            if math.hypot(by_seeds, _half_width(by_sentences)) < widest:
                return seeds
        return None

    def budget(self, worse: str, better: str) -> str:
        """In words, the seeds and sentences that the `gap` between two settings rests on."""
        seeds = len(self.shared_seeds(worse, better))
        counted = f"{seeds} seeds" if seeds > 1 else "one seed"
        return f"{counted}, {len(self.gold):,} test sentences"

    def training(self) -> str:
        """In words, how the runs were trained. Where they differ, each value is given."""
        runs = self._runs()
        counts = runs.training_sentences.map("{:,}".format)
        corpora = runs.corpus.map(lambda name: "WAC" if name == "wac" else PurePath(name).name)
        parts = [f"{_each(counts)} trees of {_each(corpora)}", f"epochs: {_each(runs.epochs.map('{:g}'.format))}"]
        if len(adapted := runs[runs.mlm == "math"]):
            parts.append(f"MLM on {_each(adapted.mlm_sentences.map('{:,.0f}'.format))} sentences")
        return "; ".join(parts)

    def conditions(self) -> str:
        """In words, the runs' encoder and test set, which a verdict must name."""
        runs = self._runs()
        encoders = [encoder_name(name, layers) for name, layers in zip(runs.encoder, runs.layers, strict=True)]
        test_set = _TEST_SETS.get(self._math_corpus, f"tested on {PurePath(self._math_corpus).name}")
        return f"{_each(encoders)}, {test_set}"

    def _runs(self) -> pd.DataFrame:
        return pd.concat(rows.head(1) for seeds in self._rows.values() for rows in seeds.values())

    def _with_luck(self, worse: str, better: str, by_sentences: Estimate) -> Estimate:
        """The `gap`, given the bootstrap of the two settings' first seeds."""
        seeds = self.shared_seeds(worse, better)
        if len(seeds) < 2:
            return _widened(by_sentences, self.seed_noise())
        by_seeds = Estimate.of_mean(self._accuracies[better][seed] - self._accuracies[worse][seed] for seed in seeds)
        return _widened(by_seeds, _half_width(by_sentences))

    def _seed_deviation(self) -> tuple[float, int]:
        """The standard deviation over seeds, pooled over the settings, and its degrees of freedom."""
        repeated = [list(seeds.values()) for seeds in self._accuracies.values() if len(seeds) > 1]
        freedom = sum(len(values) - 1 for values in repeated)
        squares = sum((len(values) - 1) * variance(values) for values in repeated)
        return math.sqrt(squares / max(freedom, 1)), freedom

    def _keep(self, trees: Iterable[Sentence]) -> None:
        self.gold = Treebank(trees)
        if not self.gold:
            raise NrlibError(f"no tree of {self._math_corpus} was parsed by every run: give runs of the same folds")
        self.parses: dict[str, dict[int, list[Sentence]]] = {}
        self._accuracies: dict[str, dict[int, float]] = {}
        for name in [name for name in SETTINGS if name in self._rows]:
            self.parses[name], self._accuracies[name] = {}, {}
            for seed, rows in self._rows[name].items():
                parse = self.gold.with_heads(dict(zip(rows.id, rows.heads, strict=True)))
                self.parses[name][seed] = parse
                self._accuracies[name][seed] = score(self.gold, parse)["unforced_accuracy"]


def _by_setting(heads: pd.DataFrame) -> dict[str, dict[int, pd.DataFrame]]:
    """Each setting's rows, by seed in ascending order."""
    found = {}
    for name, setting in SETTINGS.items():
        is_of_setting = (heads.mlm == setting.mlm) & (heads.formulas == setting.formulas)
        rows = heads[is_of_setting & ((heads.fold >= 0) == setting.has_math_trees)]
        if rows.empty:
            continue
        if setting.mlm != "none":
            rows = _of_main_text(rows)
        shared = [*_SHARED, *_SHARED_BY_MLM] if setting.mlm != "none" else _SHARED
        for column in rows.columns.intersection(shared):
            if len(values := rows[column].dropna().unique()) > 1:
                listed = _each(map(str, values))
                raise NrlibError(f"the runs of {name} differ in {column} ({listed}): give a folder with one of them")
        found[name] = {int(seed): rows[rows.seed == seed] for seed in sorted(rows.seed.unique())}
    return found


def _of_main_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Of a setting's rows, those whose MLM text has the most seeds, and of several such texts the largest."""
    texts = rows.groupby(list(rows.columns.intersection(_MLM_TEXT)), dropna=False)
    seeds = texts.seed.transform("nunique")
    rows = rows[seeds == seeds.max()]
    return rows[rows.mlm_sentences == rows.mlm_sentences.max()]


def _widened(estimate: Estimate, half_width: float) -> Estimate:
    """With a second, independent source of error."""
    return estimate.minus(Estimate(0, -half_width, half_width))


def _half_width(estimate: Estimate) -> float:
    return (estimate.high - estimate.low) / 2


def _each(values: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(values))
