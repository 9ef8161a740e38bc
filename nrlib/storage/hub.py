"""Models from Hugging Face, or from a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from nrlib.errors import NrlibError, first_line
from nrlib.storage.files import user_path

T = TypeVar("T")


def from_hub(load: Callable[..., T], name: str, **options: object) -> T:
    """Call a `from_pretrained` on a Hugging Face name or a folder; a failure becomes one line of advice."""
    folder = user_path(name)
    try:
        with quiet_transformers():
            return load(str(folder) if folder.is_dir() else name, **options)
    except (OSError, ValueError, ImportError) as error:
        raise NrlibError(
            f"cannot load the model {name!r}: check the name and the network, "
            f"or give a folder that holds it ({first_line(error)})"
        ) from error


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the bar and the report of unused heads that transformers prints for every model it loads."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
