"""Mapping a long document in sections gives the same results as mapping it unsplit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens import api
from placelens.engine.core.corrections import Correction, Corrections, get_document_key
from placelens.engine.core.corrections_file import save_corrections
from placelens.engine.operations.mapping import map_sections
from placelens.engine.output.rows import generate_result_rows
from placelens.engine.pipeline import sections

FILLER = "Nothing else was reported by the end of the day, and the forecast is good.\n\n"
TEXT = FILLER * 30 + ("Storms hit Norway and Boulder County, Colorado, on Monday.\n\n" + FILLER * 9) * 8 + FILLER * 30
LONG_DOCUMENT = api.Document("book", "text", TEXT, {"shelf": 3})


def shorten_sections(patch, section_length=1100):
    patch.setattr(sections, "SECTION_CHARACTERS", section_length)
    patch.setattr(sections, "MAX_UNSPLIT_CHARACTERS", 2 * section_length)


def collect_rows(options):
    rows = list(generate_result_rows(map_sections([LONG_DOCUMENT, LONG_DOCUMENT], options), print))
    assert rows[0]["attributes"] == LONG_DOCUMENT.attributes
    assert sum("attributes" in row for row in rows) == 2
    mention_fields = (
        "table",
        "mention",
        "char_start",
        "context",
        "context_start",
        "place",
        "is_primary",
        "text_key",
        "text",
    )
    document_fields = ("status", "mentions", "placed", "unmatched", "documents", "primary_place")
    return sorted(
        ([row.get(name) for name in mention_fields + document_fields] for row in rows), key=lambda row: row[0]
    )


def test_sectioned_rows_equal_unsplit_rows(monkeypatch):
    expected = collect_rows(api.Settings())
    shorten_sections(monkeypatch)
    assert len(list(map_sections([LONG_DOCUMENT], api.Settings()))) > 5
    assert collect_rows(api.Settings()) == expected


def test_api_merges_sections_into_one_result(monkeypatch):
    expected = list(api.extract([LONG_DOCUMENT, "Oslo is calm."]))
    shorten_sections(monkeypatch)
    assert list(api.extract([LONG_DOCUMENT, "Oslo is calm."])) == expected
    mapped, _ = api.map_texts([LONG_DOCUMENT, "Oslo is calm."])
    assert [placement.mention for placement in mapped.placements] == expected[0]
    assert sum(placement.is_primary for placement in mapped.placements) == 1


@pytest.mark.parametrize("verdict", ["marked", "rejected"])
def test_correction_applies_only_in_its_section(monkeypatch, tmp_path, verdict):
    (mentions,) = api.extract([LONG_DOCUMENT])
    corrections = Corrections({get_document_key(LONG_DOCUMENT): [Correction.from_mention(mentions[-1], verdict)]})
    save_corrections(corrections, tmp_path / "corrections.json")
    shorten_sections(monkeypatch)
    (mapped,) = api.map_texts([LONG_DOCUMENT], api.Settings(corrections=tmp_path / "corrections.json"))
    assert [placement.mention for placement in mapped.placements if placement.place] == mentions[:-1]
    assert len(mapped.placements) == len(mentions) - (verdict == "rejected")


@settings(derandomize=True)
@given(st.text("ab.Z \n"), st.integers(1, 9))
def test_sections_concatenate_to_text_and_only_final_one_is_last(text, section_length):
    with pytest.MonkeyPatch.context() as patch:
        shorten_sections(patch, section_length)
        split = list(sections.split_sections(api.Document("1", "text", text)))
    assert "".join(section.document.text for section in split) == text
    assert [section.is_last for section in split] == [False] * (len(split) - 1) + [True]


def test_only_a_text_over_the_unsplit_limit_has_short_sections():
    text = FILLER * (sections.MAX_UNSPLIT_CHARACTERS // len(FILLER))
    assert len(list(sections.split_sections(api.Document("1", "text", text)))) == 1
    split = sections.split_sections(api.Document("1", "text", text + FILLER))
    assert max(len(section.document.text) for section in split) <= 2 * sections.SECTION_CHARACTERS
