"""Fine-tunes a tagger model on your own labelled sentences or exported corrections. A CPU is enough."""

import argparse
import copy
import logging
import math
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from placelens.engine.core.errors import InputError, PlacelensError
from placelens.engine.tagging.manifest import BUNDLED_MODEL_DIRECTORY
from placelens.engine.tagging.subword_encoder import SubwordEncoder

from .batching import DEVICE, Batch, SubwordDataset
from .corpus import read_written_examples
from .examples import Example, read_examples
from .labels import compute_cross_entropy, compute_negative_log_likelihood, compute_tag_masks
from .model_export import evaluate_model, read_model, write_model
from .student import Student, combine_layer_losses
from .training_loop import Schedule, logger, train_network

_BATCH_SUBWORD_COUNT = 400
_LEARNING_RATE = 2e-4
_EPOCH_COUNT = 4
_MIN_TRAINING_SENTENCES = 100
"""A few corrections are repeated up to this count, or they would hardly affect the weights."""
_REPLAY_RATIO = 3
"""Replayed sentences for each of the user's. They keep the starting model's outputs, which limits forgetting."""
_MIN_SENTENCES_FOR_VALIDATION = 200
_VALIDATION_FRACTION = 0.1
_MAX_CHECKPOINTS_WITHOUT_IMPROVEMENT = 5


def finetune(
    files: Sequence[Path], output: Path, start: Path = BUNDLED_MODEL_DIRECTORY, steps: int | None = None
) -> None:
    """Write to `output` the model in `start`, fine-tuned on the labelled sentences in `files`."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"The output {output} already exists. Choose a new or empty directory for the model.")
    student, encoder, calibration = read_model(start)
    examples = [
        sentence
        for path in files
        for example in read_examples(path)
        for sentence in example.split_sentences(example.detect_language())
    ]
    if not examples:
        raise InputError("The input files hold no sentences. See docs/developer/training.md for the two notations.")
    rng = random.Random(0)
    torch.manual_seed(0)
    rng.shuffle(examples)
    held_out_count = int(_VALIDATION_FRACTION * len(examples)) if len(examples) >= _MIN_SENTENCES_FOR_VALIDATION else 0
    training_examples = examples[held_out_count:] * math.ceil(_MIN_TRAINING_SENTENCES / len(examples))
    validation_examples = examples[:held_out_count] or examples
    replay_texts = _sample_replay_texts(_REPLAY_RATIO * len(training_examples), rng)

    _train_student(student.to(DEVICE), encoder, training_examples, replay_texts, validation_examples, steps)
    write_model(output, student, encoder, calibration)
    logger.info(
        "Exact F1 on %d %s sentences: %.3f before, %.3f after. The model is in %s",
        len(validation_examples),
        "held-out" if held_out_count else "training",
        *(evaluate_model(directory, validation_examples) for directory in (start, output)),
        output,
    )


def _sample_replay_texts(count: int, rng: random.Random) -> list[str]:
    """Sample the project's own sentences: half in English, and the rest equally from the other languages."""
    examples_by_language = read_written_examples()
    texts = []
    for language, examples in examples_by_language.items():
        fraction = 0.5 if language == "en" else 0.5 / (len(examples_by_language) - 1)
        texts += [example.text for example in rng.sample(examples, min(len(examples), round(count * fraction)))]
    return texts


def _train_student(
    student: Student,
    encoder: SubwordEncoder,
    examples: list[Example],
    replay_texts: list[str],
    validation_examples: list[Example],
    step_count: int | None,
) -> None:
    """Train with early stopping: `student` ends with the weights that had the lowest validation loss."""

    def predict_logits(dataset: SubwordDataset) -> Tensor:
        return dataset.predict_words(lambda batch: [student(batch.features, batch.attention_mask)[0][-1]])[0]

    def collect_tag_masks(group: list[Example]) -> Tensor:
        return torch.tensor([mask for example in group for mask in compute_tag_masks(example)], device=DEVICE)

    labeled_subwords, replay_subwords = (
        encoder.encode(example.text for example in examples),
        encoder.encode(replay_texts),
    )
    dataset = SubwordDataset([labeled_subwords, replay_subwords])
    tag_masks = collect_tag_masks(examples)
    replay_probabilities = predict_logits(SubwordDataset([replay_subwords])).softmax(-1)
    validation_dataset = SubwordDataset([encoder.encode(example.text for example in validation_examples)])
    validation_masks = collect_tag_masks(validation_examples)

    def compute_losses(batch: Batch, _progress: float) -> Tensor:
        logits, _ = student(batch.features, batch.attention_mask)
        replay_indices = batch.word_indices - len(tag_masks)
        replay_losses = compute_cross_entropy(logits, replay_probabilities[replay_indices.clamp(min=0)])
        label_losses = compute_negative_log_likelihood(
            logits, tag_masks[batch.word_indices.clamp(max=len(tag_masks) - 1)]
        )
        return combine_layer_losses(torch.where(replay_indices >= 0, replay_losses, label_losses))

    validation_losses: list[float] = []
    best_weights: dict[str, Tensor] = {}

    def should_stop() -> bool:
        loss = compute_negative_log_likelihood(predict_logits(validation_dataset), validation_masks).mean().item()
        if loss <= min(validation_losses, default=math.inf):
            best_weights.update(copy.deepcopy(student.state_dict()))
            validation_losses.clear()
        validation_losses.append(loss)
        return len(validation_losses) > _MAX_CHECKPOINTS_WITHOUT_IMPROVEMENT + 1

    student.pieces.requires_grad_(False)
    parameters = [parameter for parameter in student.parameters() if parameter.requires_grad]
    # A wider network needs a proportionally lower rate.
    learning_rate = _LEARNING_RATE * 128 / student.config.width
    optimizer = torch.optim.AdamW(parameters, learning_rate, betas=(0.9, 0.98), fused=True)
    step_count = step_count or max(1, _EPOCH_COUNT * dataset.word_offsets[-1] // _BATCH_SUBWORD_COUNT)
    batches = dataset.iterate_epochs(_BATCH_SUBWORD_COUNT)
    train_network([optimizer], batches, compute_losses, Schedule(step_count, _BATCH_SUBWORD_COUNT), should_stop)
    student.load_state_dict(best_weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="sentences in braces, or JSON Lines with spans")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a new directory for the model")
    parser.add_argument(
        "--start", type=Path, default=BUNDLED_MODEL_DIRECTORY, help="the model to start from (the bundled one)"
    )
    parser.add_argument("--steps", type=int, help=f"training steps (enough for {_EPOCH_COUNT} epochs)")
    arguments = parser.parse_args()
    if arguments.steps is not None and arguments.steps < 1:
        parser.error(f"--steps must be 1 or more, but is {arguments.steps}")
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)
    try:
        finetune(arguments.files, arguments.output, arguments.start, arguments.steps)
    except PlacelensError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
