import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.core.input_table import InputTable
from placelens.engine.operations.evaluation import evaluate_points

DEGREES_PER_KM = 1 / 111.195
TRUTH = [["id", "lat", "lon"], *([key, 40, 10] for key in "abcd"), ["e", "", ""], ["f", "", ""]]


def evaluate_rows(truth, points, report=None):
    tables = [InputTable("table", fields, iter([["", *row] for row in rows])) for fields, *rows in (points, truth)]
    return evaluate_points(*tables, "id", "id", report)._asdict()


def test_metrics_match_worked_example():
    points = [
        ["id", "lat", "lon", "radius_m"],
        ["a", 40, 10, 50],
        ["b", 40 + 0.9 * DEGREES_PER_KM, 10, 50],
        ["c", 40 + 5.1 * DEGREES_PER_KM, 10, 6000],
        ["e", 40, 10, 50],
        ["stray", 1, 1, 50],
    ]
    assert evaluate_rows(TRUTH, points) == pytest.approx(
        {
            "text_count": 6,
            "acc_1km": 2 / 4,
            "paper_acc_1km": 3 / 6,
            "answered": 4 / 6,
            "right_when_answered": 2 / 4,
            "mean_km": 2,
            "median_km": 0.9,
            "within_radius": 2 / 3,
            "placeless_answered": 1 / 2,
        },
        rel=1e-4,
    )


@pytest.mark.parametrize(
    ("field", "wrong", "right", "accuracy"),
    [("RANK", 2, 1, 0.25), ("is_primary", "False", "True", 0.25), ("x1", 2, 1, 0)],
)
def test_top_ranked_point_of_each_key_is_scored(field, wrong, right, accuracy):
    assert (
        evaluate_rows(TRUTH, [["id", "lat", "lon", field], ["a", 50, 10, wrong], ["a", 40, 10, right]])["acc_1km"]
        == accuracy
    )


def test_empty_predictions_yield_metrics_and_report(tmp_path):
    metrics = evaluate_rows(TRUTH, [["id", "lat", "lon"]], tmp_path / "report.html")
    assert (metrics["acc_1km"], metrics["paper_acc_1km"], metrics["mean_km"]) == (0, 2 / 6, None)
    assert "33.3%" in (tmp_path / "report.html").read_text("utf-8")


def test_report_has_charts_and_escapes_html(tmp_path):
    truth = [["id", "lat", "lon"], *([key, 40, 10] for key in range(20))]
    points = [
        ["id", "lat", "lon", "confidence", "precision"],
        *([k, 40 + k / 1000, 10, 0.9, "<b>x"] for k in range(20)),
    ]
    evaluate_rows(truth, points, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<svg") == 3 and "&lt;b&gt;x" in page and "<b>" not in page


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ([*TRUTH, ["a", 41, 10]], 'two rows with the key "a"'),
        ([["id", "text"], ["a", "words"]], "TRUTH has no positions"),
        ([["id", "lat", "lon"], ["1", 40, 10]], "No point has the key of a true row"),
        ([["id", "lat", "lon"], ["a", 140, 10]], "out of range"),
        ([["id", "lat", "lon"]], "TRUTH has no rows"),
    ],
)
def test_invalid_truth_raises_input_error(truth, message):
    with pytest.raises(InputError, match=message):
        evaluate_rows(truth, [["id", "lat", "lon"], ["a", 40, 10]])
