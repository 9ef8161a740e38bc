"""nrlib's BART against plain transformers, and DG-MAML against a plain step. Set OMP_NUM_THREADS=1 for one core.

python tests/benchmarks/speed.py MEASURE MODEL

| MEASURE | What it prints |
| throughput | Examples a second, in training and in evaluation |
| race | The time to 90% on format 2, with nrlib and with transformers, each at its best rate |
| peak | Training's matrix products a second, as a share of the most that the processor can do |
| meta | The time and memory of DG-MAML's steps |
"""

import sys
import time
import timeit

import psutil
import torch
from plain_bart import PlainBart
from torch.utils.flop_counter import FlopCounterMode
from transformers import TrainerCallback

from nrlib.arithmetic import Pretraining, Reasoner, generate, meta_pairs, schedule_for, starting_point
from nrlib.runs.machine import hardware
from nrlib.storage.hub import quiet_transformers
from nrlib.training import Schedule, dg_maml, train
from nrlib.training.devices import uses_bfloat16

GOAL = 90  # percent of the validation problems
CHECK_EVERY = 50  # steps
LONGEST_RACE = 4000  # steps
MUON_RATES = 2e-3, 1e-3, 4e-3
ADAMW_RATES = 1e-3, 5e-4, 2e-3


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def start(name, setting="LM"):
    return starting_point(setting, Pretraining.of(name), shift=0)[0]  # stock BART has no shift


def score(written, problems):
    answers = [str(problem.answer) for problem in problems]
    return 100 * sum(a == b for a, b in zip(written, answers, strict=True)) / len(problems)


def fit(reasoner, problems, schedule, validate=lambda _: 0, goal=None):
    def size(problem):
        return len(str(problem))

    train(reasoner, problems, schedule, loss=Reasoner.loss, validate=validate, goal=goal, size=size)


def precisions(reasoner):
    return ["float32", "bfloat16"] if uses_bfloat16("auto", torch.device("cpu"), reasoner) else ["float32"]


def throughput(name):
    steps, batch_size, rate = (300, 64, 2e-3) if name == "small" else (60, 16, 1e-4)
    problems, test = generate(1, 2, "train", steps * batch_size), generate(1, 2, "test", 1024)

    def row(label, model, fit, precision):
        budget = {"steps": steps, "batch_size": batch_size, "learning_rate": rate, "validations": 1}
        _, training = timed(lambda: fit(model, problems, Schedule(**budget, precision=precision, device="cpu")))
        written, testing = timed(lambda: model.answer(test, precision=precision))
        figures = len(problems) / training, len(test) / testing, score(written, test)
        print(f"| {precision} | {label} |", *(f"{figure:.1f} |" for figure in figures), flush=True)

    print("| Precision | Code | Training, examples/s | Evaluation, examples/s | Accuracy |\n|---|---|--:|--:|--:|")
    for precision in precisions(start(name)):
        row("transformers", PlainBart(start(name)), PlainBart.train, precision)
        row("nrlib", start(name), fit, precision)


class Finish(TrainerCallback):
    """Checks a model in a race, and stops a `Trainer` at the goal. Its clock stands still during a check."""

    def __init__(self, model):
        self.model, self.validation = model, generate(2, 2, "validation", 500)
        self.steps, self.seconds, self.accuracy = 0, 0.0, 0.0
        self.since = time.perf_counter()

    def check(self, _=None):
        self.steps += CHECK_EVERY
        self.seconds += time.perf_counter() - self.since
        self.accuracy = score(self.model.answer(self.validation), self.validation)
        self.since = time.perf_counter()
        return self.accuracy

    def on_step_end(self, args, state, control, **_):
        if state.global_step % CHECK_EVERY == 0 and self.check() >= GOAL:
            control.should_training_stop = True


def race(name):
    """All start from LM+Arith, warm up for 100 steps, and then hold their rate."""
    problems = generate(2, 2, "train", 100_000)

    def run(label, model, optimizer, rate, steps=LONGEST_RACE):
        schedule = schedule_for(
            optimizer,
            steps=steps,
            batch_size=64,
            learning_rate=rate,
            warmup=100 / steps,
            decay=False,
            validations=steps // CHECK_EVERY,
            precision="float32",
            device="cpu",
        )
        finish = Finish(model)
        if isinstance(model, PlainBart):
            model.train(problems, schedule, [finish])
        else:
            fit(model, problems, schedule, finish.check, GOAL)
        figures = f"{rate:g} | {finish.steps} | {finish.seconds:.0f} | {finish.accuracy:.1f}"
        print(f"| {label} | {optimizer} | {figures} |", flush=True)
        return finish

    def best_rate(label, build, optimizer, rates):
        """No rate runs for longer than the best so far."""
        finishes = {}
        for rate in rates:
            steps = min((finish.steps for finish in finishes.values()), default=LONGEST_RACE)
            finishes[rate] = run(label, build(), optimizer, rate, steps)
        return min(finishes, key=lambda rate: (finishes[rate].steps, -finishes[rate].accuracy))

    def ours():
        return start(name, "LM+Arith")

    def with_our_tokens():
        reasoner = ours()
        return PlainBart(reasoner, len(reasoner.vocabulary))

    print("| Code | Optimiser | Rate | Steps | Seconds | Accuracy |\n|---|---|--:|--:|--:|--:|")
    best_rate("nrlib", ours, "muon", MUON_RATES)
    rate = best_rate("transformers, our tokens", with_our_tokens, "adamw", ADAMW_RATES)  # faster than with all tokens
    run("nrlib", ours(), "adamw", rate)
    run("transformers", PlainBart(ours()), "adamw", rate)


def peak(name):
    """The peak is the best of ten products of two large square matrices."""
    steps, batch_size, side = 10, 32, 2048
    problems = generate(2, 2, "train", steps * batch_size)

    def row(precision):
        schedule = Schedule(steps=steps, batch_size=batch_size, validations=1, precision=precision, device="cpu")
        matrix = torch.randn(side, side, dtype=getattr(torch, precision))
        most = 2 * side**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=10))
        reasoner = start(name)
        with FlopCounterMode(display=False) as counter:
            fit(reasoner, problems, schedule)
        _, seconds = timed(lambda: fit(reasoner, problems, schedule))
        ours = counter.get_total_flops() / seconds
        print(f"{precision}: {ours / 1e9:.0f} of {most / 1e9:.0f} GFLOP/s, or {ours / most:.0%}", flush=True)

    for precision in precisions(start(name)):
        row(precision)


def meta(name):
    steps, batch_size = (100, 32) if name == "small" else (8, 16)
    pairs, memory = meta_pairs(generate(3, 2, "train", steps * batch_size)), []

    def both(model, batch):
        return sum(model.loss(side) for side in zip(*batch, strict=True))

    def seconds(loss):
        memory.clear()
        schedule = Schedule(steps=steps, batch_size=batch_size, validations=4, precision="float32", device="cpu")

        def measure(_):
            memory.append(psutil.Process().memory_info().rss // 2**20)
            return 0

        return train(start(name), pairs, schedule, loss=loss, validate=measure).seconds.iloc[-1] / steps

    base, first, second = map(
        seconds, (both, dg_maml(Reasoner.loss, 1e-4, first_order=True), dg_maml(Reasoner.loss, 1e-4))
    )
    print(f"A plain step on both batches: {base:.3f} s. First order: {first / base:.2f} times that.")
    print(f"Second order: {second / base:.2f} times. Its memory at each quarter of {steps} steps: {memory} MB")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (throughput, race, peak, meta)}
    if len(sys.argv) != 3 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    print(hardware())
    with quiet_transformers():
        measures[sys.argv[1]](sys.argv[2])
