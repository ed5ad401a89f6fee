"""The large pretrained encoder that learns from all labels, and then labels the student's transfer set."""

import itertools
from collections.abc import Sequence

import torch
from tokenizers import models, pre_tokenizers
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from placelens.engine.tagging.gazetteer_features import GAZETTEER_CLASS_COUNT, GazetteerFeatureTable
from placelens.engine.tagging.iob_decoding import TAG_COUNT
from placelens.engine.tagging.subword_encoder import SHAPE_COUNT, SubwordBatch, SubwordEncoder

from .batching import DEVICE, Batch, SubwordDataset
from .corpus import Corpus
from .examples import Example
from .labels import compute_negative_log_likelihood, decode_example
from .multitask_dataset import MAIN_HEAD, build_multitask_dataset
from .process_pool import map_shards
from .training_loop import Schedule, train_network

_SCHEDULE = Schedule(step_count=2_000, batch_subword_count=7_000)
_ENCODER_LEARNING_RATE, _HEAD_LEARNING_RATE = 3e-5, 5e-4
_WEAK_LABEL_WEIGHT = 0.5
_FEATURE_GAIN = 10
"""The added embeddings start at zero, and would hardly move at the encoder's learning rate."""
_HINT_DEPTH = 0.7
"""The student imitates the hidden states at this fraction of the layers. Later ones keep little but the tags."""


class Teacher(nn.Module):
    def __init__(self, pretrained: str, feature_table: GazetteerFeatureTable, head_count: int) -> None:
        super().__init__()
        tokenizer = AutoTokenizer.from_pretrained(pretrained).backend_tokenizer
        if isinstance(tokenizer.model, models.Unigram):
            # Words are encoded one by one, so by default a word that follows no space would be given one.
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
        self.subword_encoder = SubwordEncoder(tokenizer, feature_table)
        self.body = AutoModel.from_pretrained(
            pretrained, add_pooling_layer=False, dtype=torch.float32, attention_probs_dropout_prob=0.0
        )
        self.body.get_input_embeddings().requires_grad_(False)
        width = self.body.config.hidden_size
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(SHAPE_COUNT, width), freeze=False)
        self.gazetteer_classes = nn.Embedding.from_pretrained(torch.zeros(GAZETTEER_CLASS_COUNT, width), freeze=False)
        self.heads = nn.Linear(width, head_count * TAG_COUNT)
        self.to(DEVICE)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return each head's tag logits, and the hidden states that the student imitates."""
        max_length = self.body.config.max_position_embeddings - 2
        padding = (0, 0, 0, max(0, batch.features.shape[1] - max_length))
        ids, shapes, classes = batch.features[:, :max_length].unbind(-1)
        features = _FEATURE_GAIN * (self.shapes(shapes) + self.gazetteer_classes(classes))
        states = self.body(
            inputs_embeds=self.body.get_input_embeddings()(ids) + features,
            attention_mask=None if batch.attention_mask is None else batch.attention_mask[:, :max_length],
            output_hidden_states=True,
        ).hidden_states
        logits = nn.functional.pad(self.heads(states[-1]), padding).unflatten(-1, (-1, TAG_COUNT))
        return logits, nn.functional.pad(states[round(_HINT_DEPTH * (len(states) - 1))], padding)

    def freeze_weights(self) -> None:
        self.eval().requires_grad_(False).to(torch.bfloat16 if DEVICE == "cuda" else torch.float32)

    def label_texts(self, texts: Sequence[str]) -> list[Example]:
        def encode_shard(shard: range) -> SubwordBatch:
            return self.subword_encoder.encode(texts[shard.start : shard.stop])

        dataset = SubwordDataset(list(map_shards(encode_shard, len(texts))))
        [probabilities] = dataset.predict_words(lambda batch: [self(batch)[0][:, :, MAIN_HEAD].float().softmax(-1)])
        rows, word_ranges = probabilities.cpu().numpy(), list(itertools.pairwise(dataset.word_offsets))

        def decode_shard(shard: range) -> list[Example]:
            return [decode_example(texts[index], rows[slice(*word_ranges[index])]) for index in shard]

        return list(itertools.chain.from_iterable(map_shards(decode_shard, len(texts))))


def train_teacher(teacher: Teacher, corpus: Corpus, effort: float) -> None:
    dataset, targets = build_multitask_dataset(corpus, teacher.subword_encoder, effort)

    def compute_losses(batch: Batch, _progress: float) -> Tensor:
        logits, _ = teacher(batch)
        heads, masks, main_masks = targets[batch.word_indices].unbind(-1)
        head_logits = logits.take_along_dim(heads[..., None, None], dim=2).squeeze(2)
        weak_losses = compute_negative_log_likelihood(logits[:, :, MAIN_HEAD], main_masks)
        return compute_negative_log_likelihood(head_logits, masks) + _WEAK_LABEL_WEIGHT * weak_losses

    encoder_parameters = [
        value for name, value in teacher.named_parameters() if value.requires_grad and not name.startswith("heads.")
    ]
    groups = [{"params": encoder_parameters}, {"params": list(teacher.heads.parameters()), "lr": _HEAD_LEARNING_RATE}]
    optimizer = torch.optim.AdamW(groups, _ENCODER_LEARNING_RATE, betas=(0.9, 0.98), fused=True)
    teacher.train()
    batches = dataset.iterate_epochs(_SCHEDULE.batch_subword_count)
    train_network([optimizer], batches, compute_losses, _SCHEDULE.scale_steps(effort))
