"""A new student's tokenizer and initial weights."""

from collections.abc import Iterable

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from torch import Tensor
from torch.nn import functional

from .batching import DEVICE
from .student import POSITION_COUNT, Student, StudentConfig
from .teacher import Teacher

_VOCABULARY_SIZE = 48_000
_ALPHABET_SIZE = 160
_UNKNOWN, _START, _END = _SPECIAL_TOKENS = ["[UNK]", "[CLS]", "[SEP]"]
_CONTINUATION_PREFIX = "##"
_EMBEDDING_DEVIATION = 0.2
_FEATURE_DEVIATION = 0.07


def train_tokenizer(texts: Iterable[str]) -> Tokenizer:
    """Train a WordPiece tokenizer that ignores case and accents. The shape feature restores the case."""
    tokenizer = Tokenizer(models.WordPiece(unk_token=_UNKNOWN))
    tokenizer.normalizer = normalizers.BertNormalizer(strip_accents=True, lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=_VOCABULARY_SIZE, special_tokens=_SPECIAL_TOKENS, limit_alphabet=_ALPHABET_SIZE, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.BertProcessing(
        (_END, _SPECIAL_TOKENS.index(_END)), (_START, _SPECIAL_TOKENS.index(_START))
    )
    return tokenizer


@torch.no_grad()
def create_student(tokenizer: Tokenizer, teacher: Teacher) -> Student:
    """Return a student with random layers, sinusoidal positions, and subword embeddings derived from the teacher's."""
    student = Student(StudentConfig(tokenizer.get_vocab_size())).to(DEVICE)
    width = student.config.width
    components = _project_teacher_embeddings(tokenizer, teacher)[:, :width]
    student.pieces.weight.normal_(0, _EMBEDDING_DEVIATION)
    student.pieces.weight[:, : components.shape[1]] = _EMBEDDING_DEVIATION * components / components.std()
    # Positions take the half of the dimensions where the subword embeddings vary least.
    angles = torch.outer(torch.arange(POSITION_COUNT), torch.logspace(0.2, -2, width // 4))
    waves = _EMBEDDING_DEVIATION * torch.cat([angles.sin(), angles.cos()], 1)
    student.positions.weight.copy_(functional.pad(waves, (width - waves.shape[1], 0)))
    for table in (student.shapes, student.names):
        table.weight.normal_(0, _FEATURE_DEVIATION)
    return student


def _project_teacher_embeddings(tokenizer: Tokenizer, teacher: Teacher) -> Tensor:
    """Return the principal components, largest first, of the teacher's mean embedding for each student subword."""
    vocabulary = tokenizer.get_vocab()
    teacher_ids: list[int] = []
    offsets = []
    for subword in sorted(vocabulary, key=vocabulary.__getitem__):
        offsets.append(len(teacher_ids))
        suffix = subword.removeprefix(_CONTINUATION_PREFIX)
        spelling = suffix if suffix != subword else f" {subword} {subword.capitalize()}"
        teacher_ids += teacher.subword_encoder.tokenizer.encode(spelling, add_special_tokens=False).ids
    table = teacher.body.get_input_embeddings().weight.float()
    means = functional.embedding_bag(
        torch.tensor(teacher_ids, device=DEVICE), table, torch.tensor(offsets, device=DEVICE)
    )
    directions = functional.normalize(means - means.mean(0))
    variances, axes = torch.linalg.eigh(directions.T @ directions)
    return (directions @ axes / variances.clamp(min=1e-6) ** 0.25).flip(1)
