"""A quicker YOLO on PyTorch's CPU back end: each convolution and its SiLU in one pass over the image."""

from __future__ import annotations

import platform
from typing import Any

STRIDE_PX = 32


def fuse_activations(network: Any) -> bool:
    """Changes `network` in place, and says whether it did.

    The operator is the one that `torch.compile` would choose, with no compiler and no wait. It is not in torch's public
    interface, so it is kept only where it exists and gives the plain network's answer.
    """
    import torch

    if platform.machine().lower() not in ("x86_64", "amd64"):  # elsewhere it is not known to be quicker
        return False
    layers = [layer for layer in network.modules() if _is_plain_convolution(layer)]
    plain = [layer.forward for layer in layers]
    with torch.inference_mode():
        image = torch.linspace(0, 1, 3 * (2 * STRIDE_PX) ** 2).reshape(1, 3, 2 * STRIDE_PX, -1)
        expected = _first(network(image)).clone()
        try:
            for layer in layers:
                layer.forward = _fused(layer.conv)
            if torch.allclose(_first(network(image)), expected, rtol=1e-2, atol=1e-2):
                return bool(layers)
        except (AttributeError, RuntimeError):  # a build of torch without oneDNN, or with another signature
            pass
    for layer, forward in zip(layers, plain, strict=True):
        layer.forward = forward
    return False


def _is_plain_convolution(layer: Any) -> bool:
    """Ultralytics' `Conv`, with its batch norm folded in already."""
    import torch

    is_folded = type(layer).__name__ in ("Conv", "DWConv") and not hasattr(layer, "bn")
    return is_folded and isinstance(layer.act, torch.nn.SiLU)


def _fused(conv: Any) -> Any:
    import torch

    operator = torch.ops.mkldnn._convolution_pointwise.default
    arguments = conv.weight, conv.bias, conv.padding, conv.stride, conv.dilation, conv.groups
    return lambda features: operator(features, *arguments, "swish", [], "")


def _first(outputs: Any) -> Any:
    return _first(outputs[0]) if isinstance(outputs, list | tuple) else outputs
