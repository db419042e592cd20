"""Which model drives the robot, if any. The planner node declares each setting as a parameter."""

from __future__ import annotations

from dataclasses import dataclass

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting


@dataclass(frozen=True)
class AgentSettings(Checked):
    model: str = setting("", "A chat model's hub name, folder or name at the endpoint, or an adapter's folder")
    endpoint: str = setting("", "An OpenAI-compatible server's URL, up to /v1; its key is read from $EMEM_API_KEY")
    model_device: str = setting("auto", "Where transformers runs the model: auto, cpu or cuda")
    model_timeout_s: float = setting(60.0, "How long one decision may take before the planner takes over", 0.01, 3600.0)
    model_steps: int = setting(16, "The most decisions for one instruction before the planner takes over", 1, 200)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.endpoint and not self.endpoint.startswith(("http://", "https://")):
            raise InputError(f"endpoint must start with http:// or https://, not {self.endpoint[:60]!r}")
        if self.endpoint and not self.model:
            raise InputError("endpoint needs model: the name that the server knows the model by")
