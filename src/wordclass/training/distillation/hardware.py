"""Hardware-dependent settings for the teacher. On a CPU, a deep encoder is made cheaper."""

import warnings
from collections.abc import Callable
from typing import Any

import torch

_INT8_MAX = 127
_MIN_DEEP_LAYER_COUNT = 12  # a shallower encoder is fast enough unmodified


def select_device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: Any) -> bool:
    """Whether `device` has native bfloat16. Emulation is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def is_slow(device: Any, config: Any) -> bool:
    """Whether to drop the top third of the layers, freeze the lowest, and quantize to int8."""
    return device.type == "cpu" and getattr(config, "num_hidden_layers", 0) >= _MIN_DEEP_LAYER_COUNT


def freeze_lower_layers(encoder: Any) -> None:
    """Freeze the embeddings and the lowest 3/8 of the layers, to shorten the backward pass."""
    for layers in encoder.modules():
        if (
            isinstance(layers, torch.nn.ModuleList)
            and len(layers) >= 2 * _MIN_DEEP_LAYER_COUNT // 3
        ):
            first_trainable = next(layers[3 * len(layers) // 8].parameters())
            for parameter in encoder.parameters():
                if parameter is first_trainable:
                    return
                parameter.requires_grad = False


class _Int8Linear(torch.nn.Module):
    """A linear layer with int8 weights and dynamically quantized inputs.

    Outlier input channels would exhaust the int8 range. As in SmoothQuant (Xiao et al., 2023), they
    are scaled down and their weights are scaled up.
    """

    def __init__(self, linear: Any, input_maxima: Any) -> None:
        super().__init__()
        self.weight = linear.weight  # some encoders read its dtype
        self.input_scales = 1 / (input_maxima / input_maxima.median().clamp(min=1e-6)).clamp(min=1)
        weights = linear.weight.detach() / self.input_scales
        scales = (weights.abs().amax(1) / _INT8_MAX).clamp(min=1e-12)
        with warnings.catch_warnings(action="ignore"):  # deprecated: see `quantize_encoder`
            quantized = torch.quantize_per_channel(
                weights, scales.double(), scales.long() * 0, 0, torch.qint8
            )
        self.packed = torch.ops.quantized.linear_prepack(quantized, linear.bias)

    def forward(self, inputs: Any) -> Any:
        return torch.ops.quantized.linear_dynamic(
            inputs * self.input_scales, self.packed, reduce_range=True
        )


def quantize_encoder(encoder: Any, calibrate: Callable[[], object]) -> None:
    """Replace the linear layers of `encoder` with int8 ones, if PyTorch supports that.

    `calibrate` must run representative text through `encoder`.
    """
    engines = torch.backends.quantized.supported_engines
    if "fbgemm" not in engines or not hasattr(torch, "quantize_per_channel"):
        return
    input_maxima: dict[Any, Any] = {}

    def record_maxima(linear: Any, inputs: tuple[Any, ...]) -> None:
        batch_maxima = inputs[0].abs().flatten(0, -2).amax(0)
        input_maxima[linear] = torch.maximum(batch_maxima, input_maxima.get(linear, batch_maxima))

    linears = {
        name: module for name, module in encoder.named_modules() if type(module) is torch.nn.Linear
    }
    hooks = [linear.register_forward_pre_hook(record_maxima) for linear in linears.values()]
    calibrate()
    for hook in hooks:
        hook.remove()
    for name, linear in linears.items():
        if linear in input_maxima:
            encoder.set_submodule(name, _Int8Linear(linear, input_maxima[linear]))
