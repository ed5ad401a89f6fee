"""Builds a tagger model from a data directory, on a GPU if there is one. Finished stages are cached in --work."""

import argparse
import itertools
import logging
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer

from placelens.engine.core.errors import PlacelensError
from placelens.engine.core.paths import replace_atomically
from placelens.engine.tagging.manifest import BUNDLED_MODEL_DIRECTORY, Calibration
from placelens.engine.tagging.subword_encoder import SubwordEncoder

from .batching import DEVICE
from .corpus import Corpus, collect_corpus
from .distillation import distill_student
from .initialization import create_student, train_tokenizer
from .labels import compute_exact_f1
from .model_export import add_screen, calibrate_model, evaluate_model, read_model, write_model
from .student import Student, StudentConfig
from .teacher import Teacher, train_teacher
from .toponyms import build_feature_table
from .training_loop import logger
from .transfer_set import build_transfer_set

DEFAULT_TEACHER = "FacebookAI/xlm-roberta-large"


class ModelBuilder:
    """`effort` scales every stage's length. `start_directory` is a model whose tokenizer and weights are reused."""

    def __init__(
        self, data_directory: Path, work_directory: Path, effort: float, teacher: str, start_directory: Path | None
    ) -> None:
        self._work_directory, self._effort, self._teacher_name = work_directory, effort, teacher
        start_model = read_model(start_directory) if start_directory else None
        self._corpus = Corpus.load(
            self._run_stage("corpus.json.xz", lambda path: collect_corpus(data_directory).save(path))
        )
        self._initial_student = start_model[0] if start_model else None
        self._encoder = start_model[1] if start_model else self._create_encoder()

    def build_model(self, output_directory: Path) -> None:
        student = self._initial_student or Student(StudentConfig(self._encoder.tokenizer.get_vocab_size()))
        load_model(student, self._run_stage("distilled-student.safetensors", self._distill_student))
        write_model(output_directory, student, self._encoder, Calibration())
        add_screen(output_directory, self._corpus, self._effort)
        calibrate_model(output_directory, self._corpus.dev)
        score = evaluate_model(output_directory, self._corpus.dev)
        logger.info("Exact F1 on the dev sentences: %.3f. The model is in %s", score, output_directory)

    def _run_stage(self, file_name: str, write_result: Callable[[Path], None]) -> Path:
        path = self._work_directory / file_name
        if not path.exists():
            logger.info("Building %s", path)
            with replace_atomically(path) as temporary_path:
                write_result(temporary_path)
        return path

    def _create_encoder(self) -> SubwordEncoder:
        texts = itertools.chain(
            *self._corpus.unlabeled.values(),
            (example.text for examples in self._corpus.labeled.values() for example in examples),
            (toponym.name for toponym in self._corpus.toponyms if toponym.size_class > 1),
        )
        path = self._run_stage("tokenizer.json", lambda path: train_tokenizer(texts).save(str(path)))
        return SubwordEncoder(Tokenizer.from_file(str(path)), build_feature_table(self._corpus.toponyms))

    def _load_teacher(self) -> Teacher:
        teacher = Teacher(self._teacher_name, self._encoder.feature_table, 1 + len(self._corpus.auxiliary))

        def write_teacher(path: Path) -> None:
            train_teacher(teacher, self._corpus, self._effort)
            save_model(teacher, str(path))

        load_model(teacher, self._run_stage("finetuned-teacher.safetensors", write_teacher))
        teacher.freeze_weights()
        predicted = teacher.label_texts([example.text for example in self._corpus.dev])
        logger.info("The teacher's exact F1 on the dev sentences: %.3f", compute_exact_f1(self._corpus.dev, predicted))
        return teacher

    def _distill_student(self, path: Path) -> None:
        torch.manual_seed(0)
        teacher = self._load_teacher()
        student = self._initial_student or create_student(self._encoder.tokenizer, teacher)
        transfer_set = build_transfer_set(self._corpus, teacher, self._encoder, self._effort)
        distill_student(student, self._encoder.tokenizer, transfer_set, self._effort)
        save_model(student, str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds mentions/, ner/, text/ and tips/")
    parser.add_argument("--work", type=Path, default=Path("build/tagger"), help="for the stage files (%(default)s)")
    parser.add_argument(
        "-o", "--output", type=Path, default=BUNDLED_MODEL_DIRECTORY, help="the model directory (the bundled one)"
    )
    parser.add_argument("--effort", type=float, default=1.0, help="scales the length of every stage (%(default)s)")
    parser.add_argument("--teacher", default=DEFAULT_TEACHER, help="a pretrained encoder's name or path (%(default)s)")
    parser.add_argument("--start", type=Path, help="a model directory to continue from, instead of random weights")
    arguments = parser.parse_args()
    if not arguments.effort > 0:
        parser.error(f"--effort must be greater than 0, but is {arguments.effort}")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logger.setLevel(logging.INFO)
    logger.info("Training on device %s", DEVICE)
    # cuDNN's attention builds a new plan for each input shape, and nearly every batch has a new one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.set_float32_matmul_precision("high")
    try:
        builder = ModelBuilder(arguments.data, arguments.work, arguments.effort, arguments.teacher, arguments.start)
        builder.build_model(arguments.output)
    except PlacelensError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
