"""What every model wrapper needs: a device, files from a hub or a folder, and one kind of error."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from emem_ros.common.errors import ModelError

HUB_TIMEOUT_S = 5.0

Notify = Callable[[str], object]  # takes one line that the user should read
log_warning: Notify = logging.getLogger("emem_ros").warning


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "emem_ros"


def share_the_cpu() -> None:
    """Call it before torch loads. Its threads would spin while they wait, which slows a busy robot severalfold."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def choose_device(wanted: str = "auto") -> str:
    import torch

    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if wanted.startswith("cuda") and not torch.cuda.is_available():
        raise ModelError(f"device {wanted!r} was asked for, but torch {torch.__version__} finds no CUDA GPU")
    return wanted


def precision_for(device: str) -> Any:
    """Half precision on CUDA; on a CPU it is slower than full."""
    import torch

    return torch.float16 if device.startswith("cuda") else torch.float32


@contextmanager
def loading(name: object) -> Iterator[None]:
    """Model libraries fail in many ways; the user gets one line that names the model."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        cause = next((line.strip() for line in str(error).splitlines() if line.strip()), "")
        raise ModelError(f"{name} will not load: {type(error).__name__}: {cause[:300]}") from error


def is_cached(repository: str, filename: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(repository, filename), str)


def require_on_hub(repository: str, filename: str) -> None:
    """Asks the hub once, briefly. The download itself would retry for a minute on a robot with no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(repository, filename), timeout=HUB_TIMEOUT_S)
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        raise ModelError(
            f"{repository}/{filename} is not on this computer or to be had from the hub ({cause})"
        ) from error


def hub_file(repository: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download

    cached = is_cached(repository, filename)
    if not cached:
        require_on_hub(repository, filename)
    return Path(hf_hub_download(repository, filename, local_files_only=cached))


def pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, from a folder, the hub, or with no network the hub's cache."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = Path(name).expanduser()
    if folder.is_dir():
        return loader.from_pretrained(str(folder), **options)
    if name.startswith(("/", ".", "~")):
        raise ModelError(f"{name} will not load: there is no such folder")
    absence = _absence_from_hub(name)
    if absence and not is_cached(name, "config.json"):
        raise ModelError(absence)
    return loader.from_pretrained(name, local_files_only=bool(absence), **options)


@cache
def _absence_from_hub(repository: str) -> str | None:
    try:
        require_on_hub(repository, "config.json")
    except ModelError as error:
        return str(error)
    return None


def check_tokenizer(tokenizer: Any, name: str) -> None:
    """Without its files, transformers builds a tokenizer that knows no words, and says nothing."""
    if len(tokenizer) < 100:
        raise ModelError(f"{name} will not load: its tokenizer's files are missing")
