import json

import pytest

RECORDS = [{"id": 7, "text": "Fire in São Paulo."}, {"id": 8, "text": "Snow in York."}]
LINES = "\n\n".join(map(json.dumps, RECORDS))
LEEDS, YORK = "A main broke in Leeds today.", "Snow fell in York all night."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps(RECORDS, ensure_ascii=False).encode("utf-16")),
        ("a.json", json.dumps({"message": "ok", "tags": ["a"], "data": {"articles": RECORDS}})),
        ("a.json", json.dumps({key: dict(enumerate(row[key] for row in RECORDS)) for key in RECORDS[0]})),
        (
            "a.geojson",
            json.dumps(
                {"type": "FeatureCollection", "features": [{"type": "Feature", "properties": row} for row in RECORDS]}
            ),
        ),
    ],
    ids=["lines", "lines named json", "list named jsonl", "list", "wrapped", "pandas columns", "geojson"],
)
def test_records_are_equal_in_each_layout(read_documents, name, content):
    assert [
        {"id": document.attributes["id"], "text": document.text} for document in read_documents(name, content)
    ] == RECORDS


@pytest.mark.parametrize(
    "content",
    [
        {"2024-03-01": [{"text": LEEDS}], "2024-03-02": [{"text": YORK}]},
        {"2024-03-01": [LEEDS], "2024-03-02": [YORK]},
        {"calls": [{"note": LEEDS}], "posts": [{"words": YORK}]},
        {"a": {"text": LEEDS}, "b": {"text": YORK}},
        {"data": {"17": LEEDS, "18": YORK}},
        {"text": LEEDS, "replies": [{"id": 1, "text": YORK}]},
        [[1, LEEDS], [2, YORK]],
    ],
)
def test_every_text_is_read_wherever_it_is_nested(read_texts, content):
    assert read_texts("a.json", json.dumps(content)) == [LEEDS, YORK]


def test_nested_late_and_unstorable_values(read_documents):
    lines = ['{"text": "Leeds"}'] * 1500 + ['{"Text": "a\\ud83d\\u0000b", "user": {"id": 4}, "tags": ["x"], "n": NaN}']
    last = read_documents("a.jsonl", "\n".join(lines))[-1]
    assert last.text == "a  b"
    assert last.attributes == {"title": None, "date": None, "user.id": 4, "tags": '["x"]', "n": None}


def test_records_around_invalid_json_are_read(read_documents):
    documents = read_documents("a.jsonl", '{"text": "Leeds"}\n{"text": \n{"text": "York"}')
    assert [document.text for document in documents] == ["Leeds", "", "York"]
    assert documents[1].problems[0].startswith("Line 2 is not valid JSON")
    first, second = read_documents("a.json", '[{"text": "Leeds"}, {"text": "Yo')
    assert (first.text, "truncated" in second.problems[0]) == ("Leeds", True)
