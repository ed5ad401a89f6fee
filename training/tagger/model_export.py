"""Reads and writes model directories, and calibrates and scores them through the engine."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional

from placelens.engine.core.records import Mention
from placelens.engine.tagging.manifest import SCREEN_FILE, Calibration, read_manifest, write_manifest
from placelens.engine.tagging.subword_encoder import SubwordEncoder
from placelens.engine.tagging.tagger import Tagger

from .corpus import Corpus
from .examples import Example, Span
from .labels import compute_exact_f1
from .onnx_graph import read_graphs, write_graphs, write_screen_graph
from .screen import sample_screen_texts, train_screen
from .student import Student

_CALIBRATION_PRIOR_WEIGHT = 0.5
"""Pulls the calibration toward the identity, which keeps it finite when few mentions are found."""


def read_model(directory: Path) -> tuple[Student, SubwordEncoder, Calibration]:
    calibration = read_manifest(directory)
    return read_graphs(directory), SubwordEncoder.load(directory), calibration


def write_model(directory: Path, student: Student, encoder: SubwordEncoder, calibration: Calibration) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    # A screen predicts the tags of the weights that it was trained on.
    (directory / SCREEN_FILE).unlink(missing_ok=True)
    write_graphs(student, directory)
    encoder.save(directory)
    write_manifest(directory, calibration)


def add_screen(directory: Path, corpus: Corpus, effort: float) -> None:
    """Train a screen for the model in `directory`, which must have none, and store it there."""
    student, _, calibration = read_model(directory)
    screen = train_screen(directory, student.pieces.weight.detach(), sample_screen_texts(corpus, effort), effort)
    write_screen_graph(screen, directory)
    write_manifest(directory, calibration)


def _tag_examples(directory: Path, examples: Sequence[Example]) -> list[list[Mention]]:
    languages = [example.detect_language() for example in examples]
    return Tagger(directory).tag([example.text for example in examples], languages)


def evaluate_model(directory: Path, examples: Sequence[Example]) -> float:
    """Return the exact-span F1 of the quantized model in `directory`."""
    results = _tag_examples(directory, examples)
    predicted = [
        Example("", [Span(mention.start, mention.end, "mention") for mention in mentions]) for mentions in results
    ]
    return compute_exact_f1(examples, predicted)


def calibrate_model(directory: Path, examples: Sequence[Example]) -> None:
    """Fit Platt scaling on `examples`, which the model must not have been trained on, and store it in the manifest."""
    write_manifest(directory, Calibration())
    confidences, outcomes = [], []
    for example, mentions in zip(examples, _tag_examples(directory, examples), strict=True):
        expected_spans = {(span.start, span.end) for span in example.spans}
        confidences += [mention.confidence for mention in mentions]
        outcomes += [float((mention.start, mention.end) in expected_spans) for mention in mentions]
    log_odds, targets = torch.tensor(confidences).logit(eps=1e-4), torch.tensor(outcomes)
    identity = torch.tensor([1.0, 0.0])
    coefficients = identity.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([coefficients], line_search_fn="strong_wolfe")

    def compute_loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = coefficients[0] * log_odds + coefficients[1]
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        loss = loss + _CALIBRATION_PRIOR_WEIGHT * (coefficients - identity).square().sum()
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    write_manifest(directory, Calibration(*(round(value, 3) for value in coefficients.tolist())))
