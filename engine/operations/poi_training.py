"""Trains a PoI model from venues and their tips."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ..core.input_table import InputTable, TableSource, find_field, format_cell, resolve_field
from ..core.language_codes import parse_language_code
from ..languages import resolve_language
from ..layers.layer import Layer
from ..layers.point_layer import POINT_HEADER_NAMES, read_point_layer
from ..layers.table_files import open_table
from ..poi.corpus import Corpus
from ..poi.model_file import save_model
from ..poi.tokenization import get_tokenizer
from ..poi.training.dataset_builder import DatasetBuilder, TipRow, VenueRow
from ..poi.training.trainer import train_model
from ..reading.decoding import read_text
from ..reading.inputs import InputFile
from ..text.language_detection import detect_main_language

_VENUES_READ, _TIPS_READ, _CORPUS_BUILT = 0.03, 0.2, 0.45
_VENUE_KEY_FIELDS = ("venue_id", "venueid", "poi_id", "place_id", "business_id", "venue", "venue_name", "poi", "place")
_TEXT_FIELDS = ("text", "tip", "review", "comment", "post", "message", "body", "content")


@dataclass(frozen=True)
class PoiFields:
    """Field names. One that is empty is looked up among the conventional names."""

    venue_id: str = ""
    venue_name: str = ""
    tip_venue: str = ""
    tip_text: str = ""


class PoiModelCounts(NamedTuple):
    venues: int
    tips: int


def train_poi_model(
    venues: TableSource,
    tips: TableSource | None,
    output: Path,
    fields: PoiFields,
    lexicon: Path | None = None,
    feedback: Feedback = NULL_FEEDBACK,
    language: str | None = None,
) -> PoiModelCounts:
    """With `tips=None`, `venues` holds geotagged posts and supplies both. `language` is detected by default."""
    language_code = parse_language_code(language) if language else None
    phrases = _read_phrases(lexicon) if lexicon else None
    dataset_venues, texts, tip_venues = _read_dataset(venues, tips, fields, feedback).build_dataset()
    tip_language = resolve_language(language_code or detect_main_language(texts))
    feedback.info(f"The tips are read as {tip_language.name}.")
    tokens = get_tokenizer(tip_language).encode_texts(texts)
    del texts
    corpus = Corpus.from_tips(dataset_venues, tokens, tip_venues, tip_language, phrases)
    del tokens
    feedback.report_progress(_CORPUS_BUILT)
    save_model(train_model(corpus, ScaledFeedback(feedback, _CORPUS_BUILT, 1).report_progress), output)
    counts = PoiModelCounts(len(corpus.venues), len(corpus.tips))
    feedback.info(f"Learnt {counts.venues:,} venues from {counts.tips:,} tips.")
    return counts


def _read_dataset(
    venues: TableSource, tips: TableSource | None, fields: PoiFields, feedback: Feedback
) -> DatasetBuilder:
    header_names = [name for name in (fields.venue_id, fields.venue_name) if name] or POINT_HEADER_NAMES
    venue_table = open_table(venues, header_names, ScaledFeedback(feedback, 0, _VENUES_READ))
    if tips is None:
        venue_table, tip_table = (venue_table._replace(records=records) for records in tee(venue_table.records))
    else:
        text_names = [fields.tip_text] if fields.tip_text else _TEXT_FIELDS
        tip_table = open_table(tips, text_names, ScaledFeedback(feedback, _VENUES_READ, _TIPS_READ))
    fields = _resolve_fields(fields, venue_table, tip_table, are_posts=tips is None)

    dataset = DatasetBuilder(tips is None)
    dataset.add_venues(_read_venue_rows(read_point_layer(venue_table, "VENUES"), fields, tips is None, feedback))
    key_index, text_index = (tip_table.fields.index(name) + 1 for name in (fields.tip_venue, fields.tip_text))
    dataset.add_tips(TipRow(format_cell(row[key_index]), format_cell(row[text_index])) for row in tip_table.records)
    for reason, count in dataset.skipped_counts.items():
        feedback.info(f"{reason}: {count:,}.")
    return dataset


def _resolve_fields(fields: PoiFields, venues: InputTable, tips: InputTable, are_posts: bool) -> PoiFields:
    if are_posts:
        venue_id = resolve_field(venues.fields, fields.venue_id or fields.tip_venue, _VENUE_KEY_FIELDS, "VENUE_ID")
        tip_venue = venue_id
    else:
        tip_venue = resolve_field(tips.fields, fields.tip_venue, (fields.venue_id, *_VENUE_KEY_FIELDS), "TIP_VENUE")
        defaults = (tip_venue, *_VENUE_KEY_FIELDS, "id", "name")
        venue_id = resolve_field(venues.fields, fields.venue_id, defaults, "VENUE_ID")
    has_name = fields.venue_name or find_field(venues.fields, "venue_name") is not None
    venue_name = resolve_field(venues.fields, fields.venue_name, ["venue_name"], "VENUE_NAME") if has_name else ""
    return PoiFields(
        venue_id, venue_name, tip_venue, resolve_field(tips.fields, fields.tip_text, _TEXT_FIELDS, "TIP_TEXT")
    )


def _read_venue_rows(layer: Layer, fields: PoiFields, are_posts: bool, feedback: Feedback) -> Iterator[VenueRow]:
    # In a table of posts, a field detected as a name is more often the author's.
    detected_fields = [] if are_posts else layer.field_mapping.get("name", [])
    name_field = fields.venue_name or next(iter(detected_fields), fields.venue_id)
    feedback.info(f'Venues are known by "{fields.venue_id}" and named by "{name_field}".')
    for row in layer.iter_rows():
        name, position = row.get_field(name_field), row.get_position()
        is_numeric_id = name_field == fields.venue_id and not any(map(str.isalpha, name))
        yield VenueRow(row.get_field(fields.venue_id), "" if is_numeric_id else name, position)


def _read_phrases(path: Path) -> list[str]:
    message = f"The lexicon {path} cannot be read. Save it as UTF-8 text, one phrase a line."
    try:
        file = InputFile.from_path(path, path.name)
        text = read_text(file, None)
    except InputError as error:
        raise InputError(message) from error
    if file.problems or "\ufffd" in text:
        raise InputError(message)
    return text.splitlines()
