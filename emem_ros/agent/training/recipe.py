"""How to fine-tune. The defaults suit a small model on a CPU; `config/recipes/` has others."""

from __future__ import annotations

from dataclasses import dataclass

from emem_ros.common.settings import Checked, setting


@dataclass(frozen=True)
class Recipe(Checked):
    model: str = setting("HuggingFaceTB/SmolLM2-135M-Instruct", "The base model's hub name or folder")
    epochs: int = setting(1, "Passes over the examples", 1, 1000)
    steps: int = setting(0, "Steps to train for, if not whole epochs", 0, 1e9)
    batch: int = setting(4, "Examples in a step", 1, 4096)
    at_once: int = setting(4, "Examples in one pass through the network; fewer need less memory", 1, 4096)
    learning_rate: float = setting(1.5e-3, "At its peak", 1e-8, 1.0)
    rank: int = setting(16, "Of the LoRA matrices", 1, 1024)
    longest: int = setting(2048, "Examples of more tokens than this are left out", 16, 1e6)
    gradient_checkpointing: bool = setting(False, "Saves memory, and costs time")
    seed: int = setting(0, "Of the order of examples, and of the adapter's first weights", 0, 2**31)
