"""What the three networks share: layers, the training loop and the export to ONNX."""

import io
import math
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn

torch.set_num_threads(1)
cv2.setNumThreads(0)

Size = int | tuple[int, int]


def convolution(inputs: int, outputs: int, kernel: Size = 3, stride: Size = 1, padding: Size = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class Residual(nn.Module):
    def __init__(self, channels: int, kernel: Size = 3, padding: Size = 1) -> None:
        super().__init__()
        self.branch = convolution(channels, channels, kernel, 1, padding)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


def as_input(batch: list[np.ndarray]) -> Tensor:
    """Byte images (height, width, channel) as a batch from 0 to 1."""
    return torch.from_numpy(np.stack(batch)).permute(0, 3, 1, 2).bfloat16().div_(255)


def predict(network: nn.Module, inputs: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(inputs).float()


def fit(network: nn.Module, next_loss: Callable[[], Tensor], minutes: float, checkpoint: Path, rate: float) -> None:
    """Trains for `minutes` by the clock, from the checkpoint if there is one.

    Hidden convolutions take orthogonalised steps (Muon), which learn more per step than Adam's.
    """
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
    network.train().to(memory_format=torch.channels_last)
    hidden = [weight for weight in network.parameters() if weight.ndim == 4][1:-1]
    momenta = [torch.zeros_like(weight) for weight in hidden]
    others = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True)
    start = reported = time.monotonic()
    step, losses = 0, []
    while (progress := (time.monotonic() - start) / 60 / minutes) < 1:
        step += 1
        now = rate * min(step / 100, 1, (1 - progress) / 0.7 + 0.01)
        loss = next_loss()
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
        adam.param_groups[0]["lr"] = now
        adam.step()
        with torch.no_grad():
            for weight, momentum in zip(hidden, momenta, strict=True):
                direction = weight.grad.lerp(momentum.lerp_(weight.grad, 0.07), 0.93).flatten(1)
                update = orthogonalised(direction).view(weight.shape)
                weight.mul_(1 - 0.05 * now).sub_(update, alpha=now * 0.2 * math.sqrt(max(direction.shape)))
        losses.append(loss.item())
        if time.monotonic() - reported > 60:
            print(f"step {step}, {time.process_time():.0f} s of CPU: loss {np.mean(losses):.4f}", flush=True)
            torch.save(network.state_dict(), checkpoint)
            reported, losses = time.monotonic(), []
    torch.save(network.state_dict(), checkpoint)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, with Keller Jordan's coefficients."""
    matrix = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def export(network: nn.Module, shape: tuple[int, ...], path: Path) -> None:
    """Writes ONNX that takes any image size, with weights stored at half precision."""
    stream = io.BytesIO()
    network = network.eval().to(memory_format=torch.contiguous_format)
    torch.onnx.export(
        network, (torch.zeros(shape),), stream, dynamo=False, opset_version=13,
        input_names=["input"], dynamic_axes={"input": {2: "height", 3: "width"}},
    )  # fmt: skip
    model = onnx.load_from_string(stream.getvalue())
    for weight in model.graph.initializer:
        if len(weight.dims) == 4:
            name = weight.name
            half = onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    onnx.save(model, path)
