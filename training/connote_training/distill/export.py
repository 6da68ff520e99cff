"""The trained student, in the form that `LiteBackend` loads."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from connote_core.types import HIGHEST_RATING, LOWEST_RATING
from connote_training.distill.blend import Blend
from connote_training.distill.student import Student


class FrozenStudent(nn.Module):
    """The student with its word vectors worked out once.

    Only storage is 8-bit. Quantised arithmetic scales by the whole batch, so a phrase's rating would
    depend on its neighbours.
    """

    table: Tensor
    scales: Tensor

    @torch.no_grad()
    def __init__(self, student: Student, *, int8: bool) -> None:
        super().__init__()
        table = student.word_vectors(torch.arange(len(student.pretrained)))
        scales = table.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
        self.register_buffer("table", (table / scales).round().to(torch.int8) if int8 else table / scales)
        self.register_buffer("scales", scales)
        self.body = student.body

    def forward(self, token_ids: Tensor) -> Tensor:
        outputs: Tensor = self.body(self.table[token_ids].float() * self.scales[token_ids])
        return outputs


class _Graph(nn.Module):
    weights: Tensor
    intercepts: Tensor

    def __init__(self, student: FrozenStudent, blend: Blend) -> None:
        super().__init__()
        self.student = student
        self.register_buffer("weights", torch.tensor(blend.weights, dtype=torch.float32))
        self.register_buffer("intercepts", torch.tensor(blend.intercepts, dtype=torch.float32))

    def forward(self, token_ids: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.student(token_ids)
        ratings = outputs[:, :-1] @ self.weights + self.intercepts
        return ratings.clamp(LOWEST_RATING, HIGHEST_RATING), outputs[:, -1].sigmoid()


def write_graph(student: FrozenStudent, blend: Blend, path: Path) -> None:
    # The exporter comments on its own internals and on packages that it would like to find.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _Graph(student, blend).eval(),
            (torch.zeros(2, 3, dtype=torch.int64),),
            input_names=["token_ids"],
            output_names=["ratings", "in_domain"],
            dynamic_shapes=({0: "phrases", 1: "tokens"},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # Stack traces would put the builder's file paths in the model.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    onnx.save(model, path)
