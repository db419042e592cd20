"""Opens the model that the settings name, at an endpoint or in this process."""

from emem_ros.agent.model import Model
from emem_ros.agent.settings import AgentSettings


def open_model(settings: AgentSettings) -> Model:
    if settings.endpoint:
        from emem_ros.agent.endpoint import Endpoint

        return Endpoint(settings.endpoint, settings.model, settings.model_timeout_s)
    from emem_ros.agent.local_model import LocalModel

    return LocalModel(settings.model, settings.model_device)
