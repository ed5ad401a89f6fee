import contextlib
import json
import random
from copy import deepcopy
from dataclasses import fields, replace

import pytest

from placelens import api
from placelens.engine.core import corrections_file
from placelens.engine.core.corrections import Correction, Corrections, NameRule, confirm_place, get_document_key
from placelens.engine.core.corrections_file import load_corrections, save_corrections, write_training_data
from placelens.engine.core.errors import InputError
from placelens.engine.core.records import Document, Extent, Mention, Place, Placement

STORY = Document("7", "text", "🌊 Jordan drove from Paris to Oak Hollow, then to JORDAN.")
FRANCE = Place("fr", "Paris, France", "town", 48.9, 2.4, "area", 9000, 0.9, "world", "", "Île-de-France", "France")
TEXAS = Place("tx", "Paris, Texas", "town", 33.7, -95.6, "area", 4000, 0.9, "world", "", "Texas", "United States")
JORDAN = Place("jo", "Jordan", "country", 31.0, 36.0, "area", 200_000, 0.9, "world", country="Jordan")
USA = Place("us", "United States", "country", 39.0, -98.0, "area", 2e6, 0.9, "world", country="United States")
HOLLOW = confirm_place(replace(TEXAS, place_id="oak", name="Oak Hollow", precision="venue", radius_m=50))
RULE = NameRule("oak hollow", HOLLOW, Extent(-96, 33, -95, 34))


def create_mention(text, kind="area"):
    start = STORY.text.index(text)
    return Mention(start, start + len(text), text, [], kind, 0.9, 0, len(STORY.text))


def create_placements():
    return [
        Placement(create_mention("Jordan"), JORDAN, is_primary=True),
        Placement(create_mention("Paris"), FRANCE, runners_up=[TEXAS]),
        Placement(create_mention("JORDAN"), JORDAN),
    ]


def create_corrections(text, verdict, place=None, document=STORY):
    return Corrections({get_document_key(document): [Correction.from_mention(create_mention(text), verdict, place)]})


def get_texts(result):
    return [placement.mention.text for placement in result.placements]


@pytest.fixture
def path(tmp_path):
    corrections = Corrections(name_rules={RULE.name: [RULE]}, shapes={"tx": b"outline", "unused": b"other"})
    for arguments in [("Paris", "placed", TEXAS), ("Jordan", "rejected"), ("Oak Hollow", "unplaced")]:
        corrections.merge(create_corrections(*arguments))
    save_corrections(corrections, tmp_path / "corrections.json")
    return tmp_path / "corrections.json"


def test_saved_verdicts_apply_to_a_later_run(path):
    (paris, hollow, country), corrected_count, ignored_count = load_corrections(path).apply(STORY, create_placements())
    assert (paris.place.name, paris.place.confidence, paris.place.geocoder) == ("Paris, Texas", 1.0, "review")
    assert (paris.place.shape, paris.runners_up, paris.is_primary) == (b"outline", [FRANCE], True)
    assert (hollow.mention.text, hollow.place, hollow.review_state) == ("Oak Hollow", None, "unplaced")
    assert country == create_placements()[2]
    assert (corrected_count, ignored_count) == (3, 0)


def test_apply_is_idempotent(path):
    corrections = load_corrections(path)
    corrected = corrections.apply(STORY, create_placements()).placements
    assert corrections.apply(STORY, corrected).placements == corrected


@pytest.mark.parametrize("document", [Document("7", "text", STORY.text + " More."), Document("8", "text", STORY.text)])
def test_verdicts_do_not_apply_to_another_text_or_id(path, document):
    assert load_corrections(path).apply(document, create_placements()) == (create_placements(), 0, 0)


def test_verdicts_apply_to_a_moved_file():
    corrections = create_corrections("Paris", "rejected", document=Document("a.txt#0123456789", "a.txt", STORY.text))
    moved = Document("a.txt#abcdef0123", "new/a.txt", STORY.text)
    assert "Paris" not in get_texts(corrections.apply(moved, create_placements()))


def test_ignored_name_is_case_insensitive_and_yields_to_a_verdict():
    corrections = Corrections(ignored_names={"jordan"})
    result = corrections.apply(STORY, create_placements())
    assert (get_texts(result), result.ignored_count) == (["Paris"], 2)
    corrections.merge(create_corrections("JORDAN", "placed", JORDAN))
    result = corrections.apply(STORY, create_placements())
    assert (get_texts(result), result.ignored_count) == (["Paris", "JORDAN"], 1)


def test_marked_span_replaces_overlaps_and_rejection_keeps_longer_mention():
    corrections = create_corrections("Oak", "rejected")
    assert get_texts(corrections.apply(STORY, [Placement(create_mention("Oak Hollow"), None)])) == ["Oak Hollow"]
    corrections.merge(create_corrections("Oak Hollow", "marked"))
    assert get_texts(corrections.apply(STORY, [Placement(create_mention("Hollow, then"), None)])) == ["Oak Hollow"]


def test_merging_the_dropped_corrections_reverts_a_merge(path):
    corrections = load_corrections(path)
    added = create_corrections("Oak Hollow", "placed", TEXAS)
    added.merge(Corrections(ignored_names={"x"}, name_rules={RULE.name: [replace(RULE, place=TEXAS)]}))
    expected = deepcopy(corrections)
    dropped = corrections.merge(added)
    assert [rule.place for rule in corrections.name_rules[RULE.name]] == [TEXAS]
    corrections.merge(dropped, removed=added)
    assert corrections == expected


@pytest.mark.parametrize(
    ("context", "fallback", "is_applied"),
    [
        ([], None, True),
        ([TEXAS], None, True),
        ([USA], None, True),
        ([FRANCE, TEXAS], None, True),
        ([replace(FRANCE, confidence=0.4)], None, True),
        ([], replace(TEXAS, is_fallback=True), True),
        ([FRANCE], None, False),
        ([FRANCE, USA], None, False),
        ([JORDAN], None, False),
        ([replace(USA, admin1="Ohio"), USA], None, False),
        ([], replace(FRANCE, is_fallback=True, confidence=0.75), False),
    ],
)
def test_name_rule_applies_unless_the_document_is_set_elsewhere(context, fallback, is_applied):
    placements = [Placement(create_mention("Paris"), place) for place in context]
    placements.append(Placement(create_mention("Oak Hollow", "venue"), fallback))
    result = Corrections(name_rules={RULE.name: [RULE]}).apply(STORY, placements)
    hollow = result.placements[-1]
    expected = ("rule", replace(HOLLOW, confidence=0.95), 1) if is_applied else ("", fallback, 0)
    assert (hollow.review_state, hollow.place, result.corrected_count) == expected


def test_name_with_rules_for_two_areas_needs_context():
    rules = [RULE, NameRule(RULE.name, confirm_place(FRANCE), Extent(2, 48, 3, 49))]
    corrections, hollow = Corrections(name_rules={RULE.name: rules}), Placement(create_mention("Oak Hollow"), None)
    assert corrections.apply(STORY, [hollow]).placements == [hollow]
    result = corrections.apply(STORY, [Placement(create_mention("Paris"), FRANCE), hollow])
    assert result.placements[-1].place.place_id == "fr"


def test_accepted_service_result_keeps_its_attribution(tmp_path):
    save_corrections(create_corrections("Paris", "placed", replace(TEXAS, geocoder="photon")), tmp_path / "a.json")
    paris = load_corrections(tmp_path / "a.json").apply(STORY, create_placements()).placements[1]
    assert (paris.place.geocoder, paris.place.confidence, paris.review_state) == ("photon", 1.0, "placed")
    assert "OpenStreetMap" in paris.place.attribution


def test_api_reports_correction_counts(tmp_path, caplog):
    save_corrections(Corrections(ignored_names={"norway"}), tmp_path / "a.json")
    with caplog.at_level("INFO", "placelens"):
        (mapped,) = api.map_texts(
            ["Wine from Portugal is sold in Norway."], api.Settings(corrections=tmp_path / "a.json")
        )
    assert (mapped.corrected_count, mapped.ignored_count) == (0, 1)
    assert "Corrections applied: 0. Mentions ignored by name: 1." in caplog.text


def test_stored_keys_cover_every_field():
    for record, keys in ((Place, corrections_file._PLACE_KEYS), (Correction, corrections_file._CORRECTION_KEYS)):
        assert {attribute for attribute, _ in keys.values()} == {item.name for item in fields(record)} - {
            "shape",
            "place",
        }


def test_training_data_has_every_mention(path, tmp_path):
    placements = load_corrections(path).apply(STORY, create_placements()).placements
    write_training_data(tmp_path / "out.jsonl", [(STORY, placements)])
    example = json.loads((tmp_path / "out.jsonl").read_text())
    texts = [example["text"][span["start"] : span["end"]] for span in example["spans"]]
    assert texts == ["Paris", "Oak Hollow", "JORDAN"]
    assert (example["id"], {span["label"] for span in example["spans"]}) == ("7", {"mention"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reencoded_file_loads_identically(path, encoding):
    expected = load_corrections(path)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding=encoding)
    assert load_corrections(path) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "newer Placelens"),
        ("placelens-corrections", "geojson", "not a Placelens corrections file"),
        ("33.7", "NaN", "out of range"),
        ('"rejected"', '"placed"', "inconsistent"),
        ("}}", "", "truncated"),
    ],
)
def test_newer_foreign_or_corrupt_file_is_rejected(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_corrections(path)


def test_random_value_is_rejected_or_gives_valid_spans(path):
    original, rng = path.read_text(), random.Random(5)
    for _ in range(400):
        content = json.loads(original)
        target = rng.choice(
            [content, *content["corrections"], content["corrections"][0]["place"], *content["name_rules"]]
        )
        target[rng.choice(sorted(target))] = rng.choice([None, -1, 3, 10**400, 1.5, "", "x", [], [1], {}, {"a": 1}])
        path.write_text(json.dumps(content))
        with contextlib.suppress(InputError):
            for placement in load_corrections(path).apply(STORY, create_placements()).placements:
                assert placement.mention.end <= len(STORY.text)
                assert STORY.text[placement.mention.start : placement.mention.end] == placement.mention.text
