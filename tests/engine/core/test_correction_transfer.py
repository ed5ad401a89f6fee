import pytest

from placelens.engine.core.correction_transfer import transfer_verdicts
from placelens.engine.core.corrections import Correction, Corrections, get_document_key
from placelens.engine.core.records import Document

SENTENCE = "She moved to Springfield last year."
OLD = Document("2", "calls.csv", SENTENCE)
CORRECTIONS = Corrections({get_document_key(OLD): [Correction(13, 24, "rejected", "area", 0, len(SENTENCE))]})


@pytest.mark.parametrize(
    ("text", "expected_start"),
    [
        (f"Springfield won. {SENTENCE}", 30),
        ("She moved to Springfield last May.", 13),
        ("She moved to Salem last year.", None),
        ("Floods closed Springfield's bridges.", None),
        (f"{SENTENCE} {SENTENCE}", None),
    ],
)
def test_verdict_moves_only_to_one_similar_occurrence(text, expected_start):
    new = Document("2", "calls.csv", text)
    added, lost_count = transfer_verdicts(CORRECTIONS, [OLD], [new])
    starts = [verdict.start for verdict in added.documents.get(get_document_key(new), [])]
    assert (starts, lost_count) == (([], 1) if expected_start is None else ([expected_start], 0))


def test_verdict_follows_a_moved_row_within_its_source():
    inserted, moved = Document("2", "calls.csv", "Rain in Springfield."), Document("3", "calls.csv", SENTENCE)
    added, lost_count = transfer_verdicts(CORRECTIONS, [OLD], [inserted, moved, Document("1", "other.csv", SENTENCE)])
    assert (list(added.documents), lost_count) == ([get_document_key(moved)], 0)
