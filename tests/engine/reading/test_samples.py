"""Each sample once lost or leaked text. expected_samples.json lists the words that it must and must not give."""

import json
from pathlib import Path

import pytest

DIRECTORY = Path(__file__).parent
EXPECTATIONS = json.loads((DIRECTORY / "expected_samples.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTATIONS)
def test_sample_gives_visible_text_and_no_hidden_text(read_documents, name):
    documents = read_documents(name, (DIRECTORY / "samples" / name).read_bytes())
    text = "\n".join(document.text for document in documents)
    assert [word for word in EXPECTATIONS[name]["present"] if text.count(word) != 1] == []
    assert [word for word in EXPECTATIONS[name].get("absent", []) if word in str(list(map(vars, documents)))] == []
