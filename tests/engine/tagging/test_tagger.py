import json
import random
import shutil
import textwrap
from itertools import pairwise

import pytest

from placelens.engine.core.errors import InstallationError
from placelens.engine.tagging import manifest
from placelens.engine.tagging.onnx_session import OnnxSession
from placelens.engine.tagging.subword_encoder import SubwordEncoder
from placelens.engine.tagging.tagger import Tagger

STORY = (
    "A water main burst in the 3100 block of Arbor Street in Kensington on Monday night. Nobody was hurt. Crews "
    "closed the corner of N. Broad St. and Lehigh Avenue until dawn, and buses ran from Camden to Trenton instead."
)


@pytest.fixture(scope="module")
def tagger():
    return Tagger()


def tag_phrases(tagger, text):
    mentions = tagger.tag([text])[0]
    assert all(text[span.start : span.end] == span.text for m in mentions for span in (m, *m.parts))
    return [mention.text for mention in mentions]


def test_tag_returns_whole_mention_with_parts_and_sentence(tagger):
    text = "All are welcome. The service is at Temple Sinai, 5505 Forbes Ave., Pittsburgh. Bring a coat."
    [mention] = tagger.tag([text])[0]
    assert [(part.label, part.text) for part in mention.parts] == [
        ("venue", "Temple Sinai"),
        ("number", "5505"),
        ("street", "Forbes Ave."),
        ("area", "Pittsburgh"),
    ]
    assert mention.kind == "address"
    assert mention.confidence > 0.8
    assert text[mention.sentence_start : mention.sentence_end] == f"The service is at {mention.text}."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two Canadian crews joined the search.", []),
        ("Three Brazilian and Kenyan runners led the race.", []),
        ("Spaniards ordered from Glovo all night in Madrid.", ["Madrid"]),
        ("The Chicago Tribune covered the Philadelphia Eagles.", []),
        ("WATER RISING AT 410 ELM ST, DAYTON, OHIO", ["410 ELM ST, DAYTON, OHIO"]),
        ("Water rising at 410 Elm St, Dayton, Ohio", ["410 Elm St, Dayton, Ohio"]),
        ("stuck near buffalo bayou park in houston", ["buffalo bayou park in houston"]),
        ("Storm Batters Leeds And York", ["Leeds", "York"]),
        ("Floods Cut Off Lismore As Rain Nears Brisbane", ["Lismore", "Brisbane"]),
        ("Winnipeg", ["Winnipeg"]),
        ("ouagadougou", ["ouagadougou"]),
        ("9 Mill Lane", ["9 Mill Lane"]),
        ("It was built in Peru.They ship weekly.", ["Peru"]),
        ("Road shut in Vilanova i la Geltrú", ["Vilanova i la Geltrú"]),
        ("Road shut in Vilanova i la Geltru", ["Vilanova i la Geltru"]),
        ("Road shut in Sa\u0303o Paulo", ["Sa\u0303o Paulo"]),
        ("\n" * 1000 + "Fire on Quay Street.", ["Quay Street"]),
        ("😀🌊\r\nhelp at 9 Mill Lane", ["9 Mill Lane"]),
        ("Load from Newcastle, WA to Salem, OR", ["Newcastle, WA", "Salem, OR"]),
        ("ATHENS, Ga. - Crews cleared the road.", ["ATHENS, Ga."]),
        ("Crash at Oak Avenue and 3rd Street", ["Oak Avenue and 3rd Street"]),
        ("Leeds\nYork\nHull", ["Leeds", "York", "Hull"]),
        ("NULL", []),
        ("", []),
        (" \n", []),
    ],
    ids=lambda value: ascii(value)[-40:],
)
def test_tag_finds_expected_mentions(tagger, text, expected):
    assert tag_phrases(tagger, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gestern brannte es in der Lindenstraße 12 in Passau.", ["Lindenstraße 12 in Passau"]),
        ("El choque fue en la calle Toledo 40, en Getafe.", ["calle Toledo 40, en Getafe"]),
        ("Un incendie s'est déclaré au 12 rue des Lilas à Nantes.", ["12 rue des Lilas à Nantes"]),
        ("Un albero è caduto in via Manzoni a Lecce.", ["via Manzoni a Lecce"]),
        ("Er is ingebroken aan de Dorpsstraat in Lunteren.", ["Dorpsstraat in Lunteren"]),
        ("O acidente ocorreu na Rua do Ouro, em Lisboa.", ["Rua do Ouro, em Lisboa"]),
        ("Crowds gathered on the rue de Rivoli.", ["rue de Rivoli"]),
        ("Storm Batters Carlisle And Penrith", ["Carlisle", "Penrith"]),
        ("USA, Arizona, Pima County, Tucson", ["USA, Arizona, Pima County, Tucson"]),
    ],
)
def test_one_model_tags_every_language_headlines_and_hierarchies(tagger, text, expected):
    assert tag_phrases(tagger, text) == expected


def test_address_is_tagged_once_at_any_window_boundary(tagger):
    for repeat_count in range(8, 30):
        filler = "and then the talk went on for a while "
        text = f"{filler * repeat_count}{'so ' * (repeat_count % 13)}about the fire at 410 Elm Street {filler * 12}"
        assert tag_phrases(tagger, text) == ["410 Elm Street"], repeat_count


def test_last_address_of_3000_unpunctuated_words_is_tagged(tagger):
    assert tag_phrases(tagger, "and the talk went on " * 600 + "at 9 Mill Lane") == ["9 Mill Lane"]


def test_window_may_have_more_subwords_than_position_embeddings(tagger):
    assert tag_phrases(tagger, "한," * 250 + "\n\nFire on Quay Street.")[-1] == "Quay Street"


def test_wrapped_text_gives_the_same_mentions(tagger):
    expected = tag_phrases(tagger, STORY)
    assert len(expected) == 4
    for width in range(30, 100, 3):
        wrapped = "\r\n".join(textwrap.wrap(STORY, width))
        assert [" ".join(text.split()) for text in tag_phrases(tagger, wrapped)] == expected


def test_results_are_independent_of_batch_and_thread_count(tagger):
    rng = random.Random(0)
    words = STORY.split()
    texts = [" ".join(words[start : start + rng.randint(6, 9)]) for start in rng.choices(range(30), k=120)]
    individual_results = [tagger.tag([text])[0] for text in texts]
    assert any(individual_results)
    assert Tagger(threads=1).tag(texts) == individual_results == Tagger(threads=3).tag(texts)


def test_arbitrary_characters_give_sorted_mentions_with_valid_offsets(tagger):
    rng = random.Random(0)
    fragments = [
        "Leeds",
        " in ",
        "12 Oak St.",
        "İ",
        "한국",
        "\ud83d",
        "\x00",
        "\u200b",
        "[SEP]",
        "\r\n",
        "!" * 200,
        ", ",
        "😀",
    ]
    texts = ["".join(rng.choices(fragments, k=rng.randint(1, 25))) for _ in range(40)]
    for text, mentions in zip(texts, tagger.tag(texts), strict=True):
        assert all(text[m.start : m.end] == m.text == m.text.strip() and 0 <= m.confidence <= 1 for m in mentions)
        assert all(first.end <= second.start for first, second in pairwise(mentions))


def test_later_layers_revise_only_words_near_a_candidate():
    directory = manifest.BUNDLED_MODEL_DIRECTORY
    filler = "and then the talk went on for a while " * 3
    subwords = SubwordEncoder.load(directory).encode([f"{filler}at Temple Sinai {filler}"])
    session = OnnxSession(directory, thread_count=1)
    first_layer, last_layer = (session.predict_probabilities(subwords, tolerance) for tolerance in (1, -1))
    is_revised = (first_layer != last_layer).any(axis=1)[subwords.is_word_start].tolist()
    assert all(is_revised[16:42])
    assert not any(is_revised[:12] + is_revised[-12:])


def test_fast_tolerance_gives_same_mentions_on_plain_text(tagger):
    assert tag_phrases(Tagger(fast=True), STORY) == tag_phrases(tagger, STORY)


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(manifest.BUNDLED_MODEL_DIRECTORY, tmp_path / "model")


@pytest.mark.parametrize(
    "name",
    [
        manifest.MANIFEST_FILE,
        manifest.NETWORK_FILE,
        manifest.REFINEMENT_FILE,
        manifest.TOKENIZER_FILE,
        manifest.NAMES_FILE,
    ],
)
def test_truncated_or_missing_file_is_named_with_remedy(model_directory, name):
    (model_directory / name).write_bytes((model_directory / name).read_bytes()[:100])
    with pytest.raises(InstallationError, match=f"{name}.*Reinstall"):
        Tagger(model_directory)
    (model_directory / name).unlink()
    with pytest.raises(InstallationError, match=f"{name} is missing.*Reinstall"):
        Tagger(model_directory)


def test_screen_skips_sentences_without_places_and_changes_no_other(model_directory):
    subwords = SubwordEncoder.load(model_directory).encode(["Nobody was hurt, he said.", "Crews reached Leeds."])
    screened = OnnxSession(model_directory, thread_count=1).predict_probabilities(subwords, 0.1)
    (model_directory / manifest.SCREEN_FILE).unlink()
    unscreened = OnnxSession(model_directory, thread_count=1).predict_probabilities(subwords, 0.1)
    boundary = subwords.offsets[1]
    assert not screened[:boundary, 1:].any()
    assert unscreened[:boundary, 1:].any()
    assert (screened[boundary:] == unscreened[boundary:]).all()


def test_truncated_screen_is_named_with_remedy(model_directory):
    (model_directory / manifest.SCREEN_FILE).write_bytes(b"")
    with pytest.raises(InstallationError, match=f"{manifest.SCREEN_FILE}.*Reinstall"):
        Tagger(model_directory)


@pytest.mark.parametrize(("change", "message"), [({"version": 3}, "version 3"), ({"format": "x"}, "no Placelens")])
def test_newer_version_or_other_format_is_rejected(model_directory, change, message):
    manifest_path = model_directory / manifest.MANIFEST_FILE
    manifest_path.write_text(json.dumps(json.loads(manifest_path.read_text()) | change))
    with pytest.raises(InstallationError, match=message):
        Tagger(model_directory)


@pytest.mark.parametrize("separator", ["-", "--", "—"])
def test_dateline_is_tagged_before_any_dash(tagger, separator):
    body = "Crews will start to replace the rails in the 500 block of Girard Avenue next week."
    dateline, label = tagger.tag([f"LEEDS {separator} {body}", f"UPDATE {separator} {body}"])
    assert [mention.text for mention in dateline] == ["LEEDS", "500 block of Girard Avenue"]
    assert [mention.text for mention in label] == ["500 block of Girard Avenue"]
