"""An object memory for robots that knows how far to trust what it saw.

The names in `__all__` are the public Python surface. Each is imported when it is first used.
"""

import importlib
import pkgutil
from typing import Any

# The generated `msg`, `srv` and `action` packages may live in another folder than the source.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"

_PUBLIC = {
    "memory.memory": ("Memory",),
    "model.settings": ("Settings",),
    "model.validity": ("Validity",),
    "model.view": ("View", "Detection", "Camera", "Picture", "Embedding", "Embedder", "Example", "ImageTextModel"),
    "model.records": ("Place", "Event", "Told", "Correction", "Edit", "Watch"),
    "model.answers": (
        *("Belief", "Candidate", "Change", "Edited", "Explanation", "Nearby", "PlaceStatus"),
        *("PutOption", "Relation", "Scene", "Sighting", "State", "Clearance", "Notice", "SpokenAnswer"),
    ),
    "perception.image_text": ("ImageTextEmbedder",),
    "perception.text": ("TextEmbedder",),
    "geometry.box": ("Box",),
    "geometry.pose": ("Pose",),
    "geometry.pinhole": ("Intrinsics",),
    "common.errors": ("EmemError", "InputError", "StoreError", "ModelError"),
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
