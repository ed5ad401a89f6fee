import gzip
import json
import random

import pytest

from placelens.engine.core.errors import InputError
from placelens.training.tagger.examples import PART_LABEL_BY_LETTER, parse_braces, read_examples

BRACES = "Café fire at {[n 12] [s Elm St.]} today"
RECORD = {
    "id": "1",
    "text": "Café fire at 12 Elm St. today",
    "spans": [
        {
            "start": 13,
            "end": 23,
            "label": "mention",
            "parts": [{"start": 13, "end": 15, "label": "number"}, {"start": 16, "end": 23, "label": "street"}],
        }
    ],
}


@pytest.mark.parametrize("line", [BRACES, json.dumps(RECORD)])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl.GZ"])
def test_both_notations_parse_identically_with_bom_crlf_and_gzip(tmp_path, line, name):
    content = f"\r\n{line}\r\n\r\n".encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("GZ") else content)
    assert read_examples(tmp_path / name) == [parse_braces(BRACES)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("at {[s Elm St.]", "braces"),
        ("at {[x Elm St.]}", "unknown part letter"),
        ("at {[s Elm St.}", "malformed part"),
        ('{"text": "Elm"}', "spans"),
        ('{"text": "Elm", "spans": [{"start": 0, "end": 9}]}', "outside the range"),
    ],
)
def test_invalid_line_is_reported_with_number_and_cause(tmp_path, line, cause):
    (tmp_path / "a.txt").write_text(f"fine\n{line}\n")
    with pytest.raises(InputError, match=f"Line 2 .*{cause}"):
        read_examples(tmp_path / "a.txt")


def test_parse_braces_returns_the_marked_parts():
    rng = random.Random(0)
    for _ in range(200):
        parts = [
            (rng.choice(list(PART_LABEL_BY_LETTER)), rng.choice(["Oak St.", "9", "São Tomé"]))
            for _ in range(rng.randint(1, 4))
        ]
        example = parse_braces("at [sic] {" + ", ".join(f"[{letter} {name}]" for letter, name in parts) + "}.")
        [span] = example.spans
        assert [(part.label, example.text[part.start : part.end]) for part in span.parts] == [
            (PART_LABEL_BY_LETTER[letter], name) for letter, name in parts
        ]
