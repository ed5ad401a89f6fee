"""Carries verdicts over to a document whose text was edited, or whose row has moved."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

from .corrections import Correction, Corrections, get_document_key
from .output_schema import CONTEXT_MARGIN
from .records import Document

_MIN_SIMILARITY = 0.8


def transfer_verdicts(
    corrections: Corrections, old_documents: Iterable[Document], new_documents: list[Document]
) -> tuple[Corrections, int]:
    """Return the verdicts to add for `new_documents`, and the number whose mention is gone from an edited text."""
    by_id, by_text = {document.doc_id: document for document in new_documents}, defaultdict(list)
    for document in new_documents:
        by_text[document.source, document.text].append(document)
    added, lost_count = Corrections(), 0
    for old in old_documents:
        verdicts, same_id = corrections.documents.get(get_document_key(old), []), by_id.get(old.doc_id)
        if not verdicts or (same_id and same_id.text == old.text):
            continue
        for new in by_text.get((old.source, old.text)) or ([same_id] if same_id else []):
            moved = [item for item in (_move_verdict(verdict, old.text, new.text) for verdict in verdicts) if item]
            lost_count += len(verdicts) - len(moved)
            if moved and get_document_key(new) not in corrections.documents:
                added.merge(Corrections({get_document_key(new): moved}))
    return added, lost_count


def _move_verdict(verdict: Correction, old_text: str, new_text: str) -> Correction | None:
    """Return `verdict` at the one occurrence of its mention whose context is most like the original."""
    if old_text == new_text:
        return verdict
    mention = old_text[verdict.start : verdict.end]
    before = min(verdict.start - verdict.sentence_start, CONTEXT_MARGIN)
    after = min(verdict.sentence_end - verdict.end, CONTEXT_MARGIN)
    context = old_text[verdict.start - before : verdict.end + after]
    candidates = []
    for match in re.finditer(re.escape(mention), new_text) if mention else ():
        start, end = max(0, match.start() - before), min(len(new_text), match.end() + after)
        similarity = SequenceMatcher(None, context, new_text[start:end], autojunk=False).ratio()
        moved = replace(verdict, start=match.start(), end=match.end(), sentence_start=start, sentence_end=end)
        candidates.append((similarity, moved))
    best_similarity = max((similarity for similarity, _ in candidates), default=0.0)
    best = [moved for similarity, moved in candidates if similarity == best_similarity]
    return best[0] if len(best) == 1 and best_similarity >= _MIN_SIMILARITY else None
