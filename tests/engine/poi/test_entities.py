from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens.engine.languages import get_language
from placelens.engine.poi import tokenization
from placelens.engine.poi.entities import strip_name_suffix
from placelens.engine.poi.post_batch import PostBatch
from placelens.engine.poi.tokenization import get_tokenizer

TOKENIZER = get_tokenizer(get_language("en"))


def compute_keys(text):
    return TOKENIZER.encode_texts([text]).keys.tolist()


def find_entities(corpus, text):
    source_tokens, tokens = TOKENIZER.split_text(text), TOKENIZER.encode_texts([text])
    _, first_indices, last_indices = corpus.vocabulary.find_matches(tokens)
    spans = zip(tokens.source_indices[first_indices], tokens.source_indices[last_indices], strict=True)
    return {" ".join(source_tokens[first : last + 1]) for first, last in spans}


@pytest.mark.parametrize(
    ("text", "equivalent_text"),
    [
        ("The DUMPLINGS were amazing", "dumpling amazed"),
        ("Café crème", "cafe creme"),
        ("Cafe\u0301 cre\u0300me", "cafe creme"),
        ("Peppa’s", "peppas"),
        ("ｒａｍｅｎ", "ramen"),
        ("ramen https://example.org/menu?dish=1 #lunch", "ramen lunch"),
    ],
)
def test_spelling_variants_have_equal_keys(text, equivalent_text):
    assert compute_keys(text) == compute_keys(equivalent_text) != []


def test_entity_matches_overlap(build_corpus):
    corpus = build_corpus([("Washington Square Park", (40.73, -74), ["A fine arch"])])
    entities = find_entities(corpus, "amazing views of Washington square park")
    assert {"Washington square park", "square park", "Washington square", "park", "views"} <= entities
    assert "views of Washington" not in entities


def test_phrases_come_from_lexicon_and_mining(build_corpus):
    corpus = build_corpus([("Kiosk", (0, 1), ["Ice cream, sour plum", "Soup dumplings", "Try the soup dumpling"])])
    entities = find_entities(corpus, "ice cream and sour plum and soup dumplings")
    assert {entity for entity in entities if " " in entity} == {"ice cream", "soup dumplings"}


def test_custom_phrases_replace_lexicon_and_mined_phrases(build_corpus):
    tips = ["Ice cream, sour plum", "Soup dumplings", "Try the soup dumpling"]
    corpus = build_corpus([("Night Kiosk", (0, 1), tips)], ["Sour Plums", ""])
    entities = find_entities(corpus, "ice cream, sour plum, soup dumplings, night kiosk")
    assert {entity for entity in entities if " " in entity} == {"sour plum", "night kiosk"}


def test_phrase_ends_at_punctuation_but_not_at_abbreviation(build_corpus):
    corpus = build_corpus([("St. Mark Hall", (0, 1), ["ice cream"])])
    assert "ice cream" not in find_entities(corpus, "Mind the ice. Cream is extra")
    assert "St Mark Hall" in find_entities(corpus, "at St. Mark Hall")


def test_unspaced_scripts_yield_phrases(build_corpus):
    corpus = build_corpus([("鼎泰丰", (0, 1), ["小笼包很好吃", "必点小笼包"])])
    assert {"小 笼 包", "鼎 泰 丰"} <= find_entities(corpus, "在鼎泰丰吃小笼包")


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Harbour Grill - West Quay", "Harbour Grill"), ("Udon Bar (Level 2)", "Udon Bar"), ("7-Eleven", "7-Eleven")],
)
def test_strip_name_suffix_removes_branch(name, expected):
    assert strip_name_suffix(name) == expected


def test_fold_drops_phrases_mined_from_held_out_tips(build_corpus):
    corpus = build_corpus([("Kiosk", (0, 1), ["sour plum now", "sour plum later"])])
    [phrase] = PostBatch(["sour plum"], corpus.vocabulary).matches.entities[2:]
    assert [fold.training_corpus.tips.counts[:, [phrase]].nnz for fold in corpus.split_folds(2)] == [0, 0]


@pytest.mark.parametrize("max_key", [2**64 - 1, 1000])
@pytest.mark.parametrize("key_count", [1, 500])
def test_key_search_equals_binary_search(build_corpus, max_key, key_count):
    rng = np.random.default_rng(0)
    keys = np.unique(rng.integers(max_key, size=key_count, dtype=np.uint64))
    vocabulary = replace(build_corpus([("Kiosk", (0, 1), ["plum"])]).vocabulary, keys=keys)
    queries = np.concatenate([keys, keys + 1, np.array([0, 2**64 - 1], np.uint64)])
    assert np.array_equal(vocabulary.search_keys(queries), np.searchsorted(keys, queries).clip(max=len(keys) - 1))


def test_encoding_does_not_depend_on_batch_size(monkeypatch):
    texts = ["Sour plum, St. Mark", "", "the", "Soup Dumplings. Ice cream", "x" * 50]
    expected = TOKENIZER.encode_texts(texts)
    monkeypatch.setattr(tokenization, "_TEXT_BATCH_SIZE", 2)
    np.testing.assert_equal(vars(TOKENIZER.encode_texts(texts)), vars(expected))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(st.sampled_from("aB é'’.,!\n中#_1ß\u0301😀") | st.characters(), max_size=30), max_size=5))
def test_token_indices_locate_source_tokens_and_ngrams_stay_in_one_text(texts):
    token_lists = [TOKENIZER.split_text(text) for text in texts]
    tokens = TOKENIZER.encode_texts(texts)
    assert tokens.count_tokens_per_text().tolist() == [len(compute_keys(text)) for text in texts]
    for key, text_index, source_index in zip(tokens.keys, tokens.text_indices, tokens.source_indices, strict=True):
        assert compute_keys(token_lists[text_index][source_index]) == [key]
    for length, last_indices, _ in tokens.iterate_ngrams(3):
        assert np.array_equal(tokens.text_indices[last_indices], tokens.text_indices[last_indices - length + 1])
