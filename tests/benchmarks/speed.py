"""nrlib against plain transformers, and DG-MAML against a plain step.

python tests/benchmarks/speed.py small                a few minutes, no download
python tests/benchmarks/speed.py facebook/bart-base   about 15 minutes on one core
"""

import copy
import sys
import tempfile
import time
from functools import partial

import psutil
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BartForConditionalGeneration, Seq2SeqTrainer, Seq2SeqTrainingArguments
from transformers.trainer_callback import PrinterCallback

from nrlib.arithmetic import Pretraining, Reasoner, generate, meta_pairs, starting_point
from nrlib.arithmetic.seq2seq.tokens import PAD, TOKENS, decode, encode
from nrlib.runs.results import hardware
from nrlib.storage.hub import quiet_transformers
from nrlib.training import Schedule, dg_maml, train
from nrlib.training.batches import chunks
from nrlib.training.devices import uses_bfloat16

FULL_VOCABULARY = 50_265
TEST = generate(1, 2, "test", 1024)


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def start(name):
    return starting_point("LM", Pretraining.of(name), shift=0)[0]  # stock BART has no shift


def score(written):
    return 100 * sum(text == str(problem.answer) for text, problem in zip(written, TEST, strict=True)) / len(TEST)


def ours(name, problems, schedule):
    model = start(name)
    fit = partial(train, model, problems, schedule, loss=Reasoner.loss, validate=lambda _: 0)
    _, training = timed(lambda: fit(size=lambda problem: len(str(problem))))
    written, testing = timed(lambda: model.answer(TEST, precision=schedule.precision))
    return len(problems) / training, len(TEST) / testing, score(written)


def stock(reasoner):
    """The same weights and digit tokens, in transformers' own BART with a vocabulary of the full size."""
    config = copy.deepcopy(reasoner.bart.config)
    config._attn_implementation = "sdpa"
    model = BartForConditionalGeneration(config)
    model.load_state_dict(reasoner.bart.state_dict())
    model.resize_token_embeddings(FULL_VOCABULARY, mean_resizing=False)
    model.generation_config = reasoner.bart.generation_config  # greedy, as ours; bart-base's own has 4 beams
    return model


def padded(rows, value=PAD):
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)


def collate(problems):
    inputs, labels = padded(map(encode, problems)), padded([encode(p.answer)[1:] for p in problems], -100)
    return {"input_ids": inputs, "attention_mask": inputs != PAD, "labels": labels}


def plain(name, problems, schedule):
    model, bfloat16 = stock(start(name)), schedule.precision == "bfloat16"
    with tempfile.TemporaryDirectory() as folder:
        arguments = Seq2SeqTrainingArguments(
            folder,
            max_steps=schedule.steps,
            per_device_train_batch_size=schedule.batch_size,
            learning_rate=schedule.learning_rate,
            warmup_steps=schedule.steps // 10,
            bf16=bfloat16,
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
            remove_unused_columns=False,
        )
        trainer = Seq2SeqTrainer(model, arguments, data_collator=collate, train_dataset=problems)
        trainer.remove_callback(PrinterCallback)
        _, training = timed(trainer.train)

    def write(batch):
        inputs = padded(map(encode, batch))
        rows = model.eval().generate(inputs, attention_mask=inputs != PAD, max_new_tokens=8)
        return [decode(row[1:]) for row in rows.where(rows < len(TOKENS), TOKENS.index("<unk>")).tolist()]

    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        written, testing = timed(lambda: [text for batch in chunks(TEST, 128) for text in write(batch)])
    return len(problems) / training, len(TEST) / testing, score(written)


def compare(name):
    steps, batch_size, rate = (300, 64, 2e-3) if name == "small" else (60, 16, 1e-4)
    problems = generate(1, 2, "train", steps * batch_size)
    print("| Precision | Code | Training, examples/s | Evaluation, examples/s | Accuracy |\n|---|---|--:|--:|--:|")
    for precision in ["float32"] + ["bfloat16"] * uses_bfloat16("auto", torch.device("cpu"), start(name)):
        budget = {"steps": steps, "batch_size": batch_size, "learning_rate": rate, "validations": 1}
        schedule = Schedule(**budget, precision=precision, device="cpu")
        for label, measure in (("transformers", plain), ("nrlib", ours)):
            print(f"| {precision} | {label} |", *(f"{x:.1f} |" for x in measure(name, problems, schedule)), flush=True)


def meta_step(name):
    steps, batch_size = (200, 32) if name == "small" else (8, 16)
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
    print(hardware())
    with quiet_transformers():
        meta_step(sys.argv[1])
        compare(sys.argv[1])
