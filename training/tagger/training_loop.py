"""The optimization loop that the teacher, the student and fine-tuning share."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from .batching import Batch, use_mixed_precision

_CHECKPOINT_COUNT = 10
logger = logging.getLogger("tagger")


@dataclass(frozen=True)
class Schedule:
    """The learning rate rises linearly during the warm-up, is constant until `decay_start`, then falls linearly."""

    step_count: int
    batch_subword_count: int
    warmup_fraction: float = 0.06
    decay_start: float = 0.06

    def scale_steps(self, factor: float) -> Self:
        return replace(self, step_count=max(1, round(self.step_count * factor)))

    def compute_rate_factor(self, step: int) -> float:
        warmup = (step + 1) / (self.warmup_fraction * self.step_count + 1)
        return min(warmup, 1.0, (1 - step / self.step_count) / (1 - self.decay_start))


def train_network(
    optimizers: Sequence[Optimizer],
    batches: Iterable[Batch],
    compute_losses: Callable[[Batch, float], Tensor],
    schedule: Schedule,
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Run the steps of `schedule`, calling `should_stop` at ten evenly spaced checkpoints.

    `compute_losses` gets a batch and the fraction of steps completed, and returns a loss for each subword.
    """
    parameters = [value for optimizer in optimizers for group in optimizer.param_groups for value in group["params"]]
    schedulers = [LambdaLR(optimizer, schedule.compute_rate_factor) for optimizer in optimizers]
    checkpoint_interval = max(1, schedule.step_count // _CHECKPOINT_COUNT)
    for step, batch in zip(range(1, schedule.step_count + 1), batches, strict=False):
        with use_mixed_precision():
            losses = compute_losses(batch, step / schedule.step_count)
        # A constant divisor gives each word the same weight, however small its batch.
        loss = (losses * batch.is_word_start).sum() / schedule.batch_subword_count
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        for optimizer, scheduler in zip(optimizers, schedulers, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()
        if (schedule.step_count - step) % checkpoint_interval == 0:
            logger.info("Step %d of %d: loss %.4f", step, schedule.step_count, loss.item())
            if should_stop():
                break
