"""Which device and precision to use."""

import torch
from torch import nn

from nrlib.errors import NrlibError, first_line, unknown

_PRECISIONS = ("auto", "float32", "bfloat16")
_LARGE = 500_000  # parameters; below this, casting costs a CPU more than bfloat16 saves


def pick_device(name: str = "auto") -> torch.device:
    """The device of that name. `auto` is CUDA where there is one, else the CPU: Apple's `mps` is untried."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise NrlibError(f"cannot use device {name!r}: try 'auto' ({first_line(error)})") from error


def autocast(precision: str, model: nn.Module) -> torch.autocast:
    """A context in which the model computes in that precision."""
    device = next(model.parameters()).device
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(precision, device, model))


def uses_bfloat16(precision: str, device: torch.device, model: nn.Module) -> bool:
    """`auto` takes bfloat16 only where the hardware has it: emulated, it is several times slower."""
    if precision not in _PRECISIONS:
        raise unknown("precision", precision, _PRECISIONS)
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu" and sum(p.numel() for p in model.parameters()) >= _LARGE:
        features = torch.cpu.get_capabilities()
        return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return False
