"""The notes under a result's counts: the columns that its run read, its corrections and its attributions."""

from __future__ import annotations

import textwrap

from ...bridge.translation import tr
from ...engine.core.run_statistics import ATTRIBUTION_MESSAGE_PREFIX, COLUMNS_MESSAGE_PREFIX, CORRECTIONS_MESSAGE_PREFIX
from ..common.algorithm_runner import AlgorithmRun

_SUMMARY_PREFIXES = (CORRECTIONS_MESSAGE_PREFIX, ATTRIBUTION_MESSAGE_PREFIX)
_MAX_TABLE_COUNT = 3
_MAX_LINE_LENGTH = 200


def format_run_notes(run: AlgorithmRun, fields_note: str = "") -> str:
    tables = [line for line in run.feedback.messages if line.startswith(COLUMNS_MESSAGE_PREFIX)]
    lines = [
        textwrap.shorten(line, _MAX_LINE_LENGTH, placeholder="…") for line in (fields_note, *tables[:_MAX_TABLE_COUNT])
    ]
    if len(tables) > _MAX_TABLE_COUNT:
        lines.append(
            tr("The message log names the columns of {count:,} more tables.").format(
                count=len(tables) - _MAX_TABLE_COUNT
            )
        )
    lines += [line for line in run.feedback.messages if line.startswith(_SUMMARY_PREFIXES)]
    return "\n".join(filter(None, lines))
