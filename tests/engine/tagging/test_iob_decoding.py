import itertools
import random
from typing import get_args

import numpy as np

from placelens.engine.core.records import PartLabel
from placelens.engine.tagging import iob_decoding
from placelens.engine.tagging.gazetteer_features import SIZE_CLASS_COUNT, GazetteerFeatureTable, hash_word
from placelens.engine.tagging.subword_encoder import find_word_spans, split_words


def is_well_formed(sequence):
    for previous, tag in itertools.pairwise([iob_decoding.OUTSIDE, *sequence, iob_decoding.OUTSIDE]):
        if tag >= iob_decoding.INSIDE_PART:
            is_allowed = (
                previous >= iob_decoding.BEGIN_MENTION and (tag - previous) % len(iob_decoding.PART_LABELS) == 0
            )
        elif tag == iob_decoding.LINK or tag >= iob_decoding.BEGIN_PART:
            is_allowed = previous != iob_decoding.OUTSIDE
        else:
            is_allowed = previous != iob_decoding.LINK
        if not is_allowed:
            return False
    return True


def test_decode_tags_returns_most_probable_well_formed_sequence():
    candidates = np.array(
        [row for row in itertools.product(range(iob_decoding.TAG_COUNT), repeat=3) if is_well_formed(row)]
    )
    rng = np.random.default_rng(0)
    for _ in range(100):
        probabilities = rng.dirichlet(np.full(iob_decoding.TAG_COUNT, 0.3), 3).astype(np.float32)
        expected = candidates[probabilities[range(3), candidates].prod(axis=1).argmax()]
        assert iob_decoding.decode_tags(probabilities) == expected.tolist()


def test_stored_tag_ids_cover_every_part_label():
    assert sorted(iob_decoding.PART_LABELS) == sorted(get_args(PartLabel))


def test_word_spans_cover_every_visible_character_once():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices(["a", "É", "e\u0301", "7", "_", "'s", "’", " ", "\r\n", "😀", ".", "\xa0"], k=12))
        words = [text[start:end] for start, end in find_word_spans(text)]
        assert words == [word.strip() for word in split_words(text)]
        assert "".join(words) == "".join(text.split())


def test_saved_feature_table_ignores_case_and_accents(tmp_path):
    GazetteerFeatureTable.from_names([(["Bogotá"], 4), (["New", "York"], 4), (["York"], 3)]).save(
        tmp_path / "names.npz"
    )
    names = GazetteerFeatureTable.load(tmp_path / "names.npz")
    hashes = np.array([hash_word(word) for word in ["to", "BOGOTA", "new", "york"]], np.uint32)
    roles, sizes = np.divmod(names.classify_words(hashes), SIZE_CLASS_COUNT)
    assert sizes.tolist() == [0, 4, 0, 3]
    assert (roles > 0).tolist() == [False, False, True, True]
