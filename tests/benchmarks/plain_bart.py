"""The baseline of speed.py: a `Reasoner`'s weights and digit tokens, run by transformers' own classes."""

import copy
import tempfile

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BartForConditionalGeneration, Seq2SeqTrainer, Seq2SeqTrainingArguments
from transformers.trainer_callback import PrinterCallback

from nrlib.arithmetic.seq2seq.tokens import PAD, UNKNOWN
from nrlib.training.batches import chunks

FULL_VOCABULARY = 50_265


class PlainBart:
    def __init__(self, reasoner, tokens=FULL_VOCABULARY):
        config = copy.deepcopy(reasoner.bart.config)
        config._attn_implementation = "sdpa"
        self.vocabulary = reasoner.vocabulary
        self.bart = BartForConditionalGeneration(config)
        self.bart.load_state_dict(reasoner.bart.state_dict())
        self.bart.resize_token_embeddings(tokens, mean_resizing=False)
        self.bart.generation_config = reasoner.bart.generation_config  # greedy, as ours; bart-base's own has 4 beams

    def train(self, problems, schedule, callbacks=()):
        """`Seq2SeqTrainer` and its AdamW, with the steps, batch, rate, warm-up and precision of `schedule`."""
        with tempfile.TemporaryDirectory() as folder:
            arguments = Seq2SeqTrainingArguments(
                folder,
                max_steps=schedule.steps,
                per_device_train_batch_size=schedule.batch_size,
                learning_rate=schedule.learning_rate,
                warmup_steps=round(schedule.warmup * schedule.steps),
                lr_scheduler_type="linear" if schedule.decay else "constant_with_warmup",
                bf16=schedule.precision == "bfloat16",
                use_cpu=True,
                save_strategy="no",
                disable_tqdm=True,
                remove_unused_columns=False,
            )
            trainer = Seq2SeqTrainer(
                self.bart, arguments, data_collator=self._collate, train_dataset=problems, callbacks=list(callbacks)
            )
            trainer.remove_callback(PrinterCallback)
            trainer.train()

    def answer(self, problems, precision="float32"):
        self.bart.eval()
        written = []
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
            for batch in chunks(problems, 128):
                inputs = _padded(map(self.vocabulary.encode, batch))
                rows = self.bart.generate(inputs, attention_mask=inputs != PAD, max_new_tokens=8)
                rows = rows.where(rows < len(self.vocabulary), UNKNOWN)
                written += [self.vocabulary.decode(row[1:]) for row in rows.tolist()]
        return written

    def _collate(self, problems):
        inputs = _padded(map(self.vocabulary.encode, problems))
        labels = _padded([self.vocabulary.encode(problem.answer)[1:] for problem in problems], -100)
        return {"input_ids": inputs, "attention_mask": inputs != PAD, "labels": labels}


def _padded(rows, value=PAD):
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)
