"""Maps, geocodes and tags texts. Results stream: each input gives one, in order."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.core.records import MappedDocument, Mention
from ..engine.core.run_statistics import RunStatistics
from ..engine.core.settings import Settings
from ..engine.operations import extraction, mapping
from ..engine.reading.document_source import DocumentSource
from .arguments import FEEDBACK, LOGGER, Texts, create_documents

if TYPE_CHECKING:
    from distributed import Client


def map_texts(
    texts: Texts, settings: Settings | None = None, *, client: Client | None = None
) -> Iterator[MappedDocument]:
    """Find and place the mentions in free text, on a Dask cluster if its `client` is given."""
    return _report_results(mapping.map_documents(create_documents(texts), settings or Settings(), FEEDBACK, client))


def map_files(
    paths: str | Path | Iterable[str | Path],
    settings: Settings | None = None,
    *,
    fields: Sequence[str] = (),
    hint_field: str = "",
    date_field: str = "",
    encoding: str | None = None,
    client: Client | None = None,
) -> Iterator[MappedDocument]:
    """Map files and directories. `fields` and `date_field` name columns of tables, if not the obvious ones."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    language = settings.language if settings else None
    source = DocumentSource(paths, fields, hint_field, encoding, date_field=date_field, language=language)
    for message in source.describe_columns():
        FEEDBACK.info(message)
    return map_texts(source.iter_documents(), settings, client=client)


def geocode(locations: Texts, settings: Settings | None = None) -> Iterator[MappedDocument]:
    """Place strings that are each one location. Each result has one placement, or one problem if it is blank."""
    return _report_results(
        mapping.geocode_documents(create_documents(locations, "geocode_dataframe"), settings or Settings(), FEEDBACK)
    )


def resolve_spans(
    texts: Texts, spans: Iterable[Iterable[Sequence[int]]], settings: Settings | None = None
) -> Iterator[MappedDocument]:
    """Place the spans that another tagger or a person chose. `spans` has a list of (start, end) for each text.

    Each span gets one placement, in the order given, with its best candidate even where that is doubtful.
    """
    return _report_results(mapping.resolve_spans(create_documents(texts), spans, settings or Settings(), FEEDBACK))


def extract(texts: Texts, settings: Settings | None = None) -> Iterator[list[Mention]]:
    """Find each text's mentions without placing them. A text that cannot be read whole raises a `UserWarning`."""
    mentions: list[Mention] = []
    for section in extraction.extract_mentions(create_documents(texts), settings or Settings()):
        mentions += section.mentions
        if section.is_last:
            for problem in section.document.problems:
                warnings.warn(f"Text {section.document.doc_id}: {problem}", stacklevel=2)
            yield mentions
            mentions = []


def _report_results(results: Iterator[MappedDocument]) -> Iterator[MappedDocument]:
    """Warn of the first service failure, and log the run's summary after the last result."""
    statistics = RunStatistics()
    for mapped in results:
        failures = [placement.reason for placement in mapped.placements if placement.service_failed]
        if failures and not statistics.service_failed_count:
            warnings.warn(f"{failures[0]} Placement.service_failed marks the affected mentions.", stacklevel=2)
        statistics.add_section(mapped)
        statistics.add_document(mapped)
        yield mapped
    for line in statistics.format_summary():
        LOGGER.info(line)
