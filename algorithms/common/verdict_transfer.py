"""Carries the verdicts on a result's documents over to their edited texts, during an update."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from qgis.core import QgsProcessingFeedback

from ...bridge.result_merge import list_reviewed_ids, read_documents
from ...bridge.translation import tr
from ...engine.core.correction_transfer import transfer_verdicts
from ...engine.core.corrections import Corrections, get_document_key
from ...engine.core.corrections_file import load_corrections, save_corrections
from ...engine.core.errors import InputError
from ...engine.core.records import Document


def transfer_result_verdicts(
    result_path: Path,
    tables: Mapping[str, str],
    corrections_path: str | None,
    documents: list[Document],
    removed_ids: list[str],
    feedback: QgsProcessingFeedback,
) -> bool:
    """Return whether any verdict was added to the corrections file."""
    corrections = load_corrections(Path(corrections_path)) if corrections_path else Corrections()
    replaced_ids = [*removed_ids, *(document.doc_id for document in documents)]
    old_documents = read_documents(result_path, tables["DOCUMENTS"], replaced_ids)
    reviewed_ids = list_reviewed_ids(result_path, tables, replaced_ids)
    reviewed = [document for document in old_documents if document.doc_id in reviewed_ids]
    if count := sum(get_document_key(document) not in corrections.documents for document in reviewed):
        message = tr(
            "The update would discard the review of {count:,} documents, since CORRECTIONS ({file}) does not have "
            "it. Give the file that they were reviewed with. The result is unchanged."
        )
        raise InputError(message.format(count=count, file=corrections_path or tr("none")))
    added, lost_count = transfer_verdicts(corrections, old_documents, documents)
    if lost_count:
        message = tr("Corrections that no longer apply, since their words were edited: {count:,}.")
        feedback.pushWarning(message.format(count=lost_count))
    if added.documents and corrections_path:
        corrections.merge(added)
        save_corrections(corrections, Path(corrections_path))
    return bool(added.documents)
