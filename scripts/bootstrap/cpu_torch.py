"""torch without CUDA's 4 GB of libraries, which PyPI's build for Linux brings whether or not there is a GPU.

uv knows where PyTorch keeps its builds for the CPU. If they cannot be had, pip installs PyPI's build with the rest.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from bootstrap.steps import SetupError, call, say, succeeds

HAS_TORCH = "import importlib.util, sys; sys.exit(importlib.util.find_spec('torch') is None)"
NVIDIA_DRIVER = ("/proc/driver/nvidia", "/etc/nv_tegra_release")  # the second is a Jetson's


def suits(wish: str, has_gpu: bool, pip_config: str) -> bool:
    """Whoever gave pip sources of their own, such as a company's mirror, gets packages from nowhere else unasked."""
    if wish not in ("", "cpu", "pip"):
        raise SetupError(f"EMEM_TORCH is {wish!r}, but it takes cpu or pip")
    has_own_sources = re.search(r"\.((extra-)?index-url|find-links|no-index)=", pip_config)
    return wish == "cpu" or not (wish or has_gpu or has_own_sources)


def install_if_it_suits(venv: Path) -> None:
    python = venv / "bin" / "python"
    if succeeds([python, "-c", HAS_TORCH]):
        return
    has_gpu = bool(shutil.which("nvidia-smi")) or any(map(os.path.exists, NVIDIA_DRIVER))
    pip_config = call("read pip's settings", [python, "-m", "pip", "config", "list"])
    if not suits(os.environ.get("EMEM_TORCH", "").strip().lower(), has_gpu, pip_config):
        if not has_gpu:
            say("torch comes from pip's sources, perhaps with 4 GB of CUDA; EMEM_TORCH=cpu takes PyTorch's CPU build")
        return
    say("installing torch's build for the CPU")
    uv = [str(python), "-m", "uv", "pip", "install", "--no-cache", f"--python={python}"]
    if not (
        succeeds([python, "-m", "pip", "install", "uv"])
        and succeeds([*uv, "--torch-backend=cpu", "--no-deps", "torch", "torchvision"])
    ):
        say("PyTorch's index did not serve it, so PyPI's build is used, with 4 GB of CUDA")
