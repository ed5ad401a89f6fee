"""The encoding of worker messages."""

import io
import random
import tracemalloc

from placelens.engine.core import protocol


def test_messages_with_long_texts_round_trip(monkeypatch):
    monkeypatch.setattr(protocol, "TEXT_BLOCK_CHARACTERS", 4)
    rng = random.Random(0)
    for _ in range(200):
        texts = ["".join(rng.choices('a"}\\\n é😀', k=rng.randrange(12))) for _ in range(3)]
        items = [{"text": texts[0]}, {"text": texts[1], "doc_id": '"}'}, {"text": None}, [texts[2]], {"lat": 1.5}]
        payload, stream = rng.sample(items, rng.randrange(len(items))), io.BytesIO()
        protocol.send_message(stream, "results", payload)
        [line] = stream.getvalue().splitlines()
        assert protocol.parse_message(line) == ("results", payload)


def test_long_text_is_sent_without_a_copy(tmp_path):
    text = "word " * 4_000_000
    with (tmp_path / "messages").open("wb") as stream:
        tracemalloc.start()
        protocol.send_message(stream, "results", [{"text": text}])
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak_bytes < len(text) / 2


def test_first_item_is_chunked_before_the_second_is_read(monkeypatch):
    monkeypatch.setattr(protocol, "CHUNK_SECONDS", 3600)
    assert list(protocol.chunk_items("abc")) == [["a"], ["b", "c"]]
