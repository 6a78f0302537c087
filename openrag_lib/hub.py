"""Finding a model, in a folder or on the Hugging Face Hub, without loading it."""

import hashlib
import logging
import os
from functools import cache
from pathlib import Path

from openrag_lib.errors import InputError, one_line


def model_source(name: str) -> str:
    """The name as the loaders take it. They do not expand ~."""
    return os.path.expanduser(name)


@cache
def model_revision(name: str) -> str:
    """What identifies the weights: the Hub commit, or a digest of a folder's listing."""
    folder = Path(model_source(name))
    if (folder / "config.json").is_file():
        files = sorted(path for path in folder.iterdir() if path.is_file())
        listing = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()[:40]

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # A model that is already here stays at its revision, so cached answers stay valid offline.
        config = try_to_load_from_cache(name, "config.json")
        if not isinstance(config, str):
            config = hf_hub_download(name, "config.json")
    except Exception as error:  # the client raises its own, its HTTP library's and OS errors
        raise InputError(
            f'model "{name}" is not available: it is no model folder, and the Hugging Face Hub did not '
            f"serve it ({one_line(error)[:100]}). Check the name, your connection and your access."
        ) from error
    return Path(config).parent.name


def quiet_transformers() -> None:
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
