"""The progress bar of work that a notebook may do."""

import os
import sys

import tqdm
import tqdm.auto

from nrlib.storage import variables


def progress_bar(label: str, total: int, unit: str, done: int = 0) -> tqdm.tqdm:
    """A widget in JupyterLab, and text on a terminal. Where nobody watches the notebook, text for the process's log.

    Args:
        label: What is being done.
        total: How many units there are.
        unit: Their name, such as "file".
        done: How many were finished earlier.
    """
    if os.environ.get(variables.TEXT_PROGRESS):
        return tqdm.tqdm(desc=label, total=total, initial=done, unit=unit, file=sys.__stderr__, mininterval=5)
    return tqdm.auto.tqdm(desc=label, total=total, initial=done, unit=unit)
