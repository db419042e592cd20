"""A run's state in one file that is replaced whole, so that a kill at any moment leaves a run that can go on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict, set_peft_model_state_dict

from emem_ros.common.errors import InputError
from emem_ros.common.files import replacing
from emem_ros.perception.models import loading

FILE = "checkpoint.pt"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    run: dict[str, Any]  # the recipe, and a digest of the examples
    adapted: Any
    optimizer: Any

    def save(self, losses: list[float]) -> None:
        """The folder is then also an adapter that the agent can load."""
        weights = get_peft_model_state_dict(self.adapted)
        state = {"run": self.run, "losses": losses, "weights": weights, "optimizer": self.optimizer.state_dict()}
        with replacing(self.folder / FILE) as partial, partial.open("wb") as file:
            torch.save(state, file)
        self.adapted.save_pretrained(self.folder, save_embedding_layers=False)

    def restore(self) -> list[float]:
        """The loss of each step that was done; none if the folder has no run."""
        path = self.folder / FILE
        if not path.exists():
            return []
        with loading(path):
            state = torch.load(path, map_location="cpu", weights_only=True)
        if changed := [name for name, value in self.run.items() if state["run"].get(name) != value]:
            raise InputError(f"{self.folder} holds a run with other {', '.join(changed)}: train into another folder")
        set_peft_model_state_dict(self.adapted, state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        return list(state["losses"])
