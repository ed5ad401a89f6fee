"""The groups that map free text."""

from __future__ import annotations

import json
from itertools import cycle, islice
from pathlib import Path

from .inputs import TableInput
from .tables import TimingTable, print_header, print_row
from .timing import Timing
from .workspace import Workspace, get_call_timing

MIX_WORD_COUNT, NEWS_WORD_COUNT, LANGUAGE_WORD_COUNT = 1_000_000, 400_000, 150_000
WHOLE_SPACY_WORD_COUNT, BERT_WORD_COUNT = 100_000, 1_500
PARAGRAPH_COUNT = 12
HUGE_ROW_COUNT, HUGE_TEXT_CHARACTERS = 1_000_000, 50_000_000
ENGLISH_PEER = "en_core_web_sm"
# For all but German, conda-forge has no small model. A medium one also looks up word vectors, so it is slower.
PEER_BY_LANGUAGE = {
    "de": "de_core_news_sm",
    **{code: f"{code}_core_news_md" for code in ("es", "fr", "it", "nl", "pt")},
}


def measure_mix(workspace: Workspace) -> None:
    texts = workspace.inputs.write_texts(workspace.inputs.list_mixed_texts(MIX_WORD_COUNT), "of the mix")
    table = TimingTable("News, papers, encyclopedia leads and one-sentence rows", "Words", "spaCy NER")
    table.add_peer_row("spaCy NER", texts.label, workspace.time_peer(ENGLISH_PEER, texts.path), texts.count)
    timing = workspace.time_algorithm("maplayer", INPUT=texts.path, FIELDS="text", **workspace.create_outputs())
    table.add_row("`qgis_process` maplayer", texts.label, timing, texts.count)


def measure_news(workspace: Workspace) -> None:
    inputs = workspace.inputs
    articles, paragraphs = inputs.take_words(inputs.articles, NEWS_WORD_COUNT), inputs.list_paragraphs(1)
    news, directory = inputs.write_texts(articles, "of news"), inputs.write_files(articles)
    table = TimingTable("News", "Words", "spaCy NER")
    table.add_peer_row("spaCy NER", news.label, workspace.time_peer(ENGLISH_PEER, news.path), news.count)
    for label, word_count, model, options in (
        ("spaCy, whole pipeline", WHOLE_SPACY_WORD_COUNT, ENGLISH_PEER, ["--whole"]),
        ("BERT-base", BERT_WORD_COUNT, "BERT", []),
    ):
        sample = inputs.write_texts(inputs.take_words(articles, word_count), "of news")
        table.add_row(label, sample.label, workspace.time_peer(model, sample.path, *options), sample.count)

    _time_text_interfaces(workspace, table, news, directory)
    rows = {"INPUT": news.path, "FIELDS": "text", "FAST": "true", **workspace.create_outputs()}
    table.add_row(
        "`qgis_process` maplayer, `FAST`", news.label, workspace.time_algorithm("maplayer", **rows), news.count
    )
    timings = workspace.time_dock({"layer": news.path, "algorithm": "maplayer"}, {"files": directory})
    for label, timing in zip(("Dock, layer", "Dock, files"), timings, strict=True):
        table.add_row(label, news.label, timing, news.count)
    _time_text_interfaces(workspace, table, inputs.write_rows(paragraphs, "paragraph"), inputs.write_files(paragraphs))
    if freezes := [json.loads(timing.output)["freeze_seconds"] for timing in timings if not timing.has_failed]:
        print(f"\nThe window froze for at most {1000 * max(freezes):.0f} ms in the dock's runs.")


def measure_languages(workspace: Workspace) -> None:
    inputs = workspace.inputs
    table = TimingTable("Other languages", "Words", "spaCy NER")
    for code, peer in PEER_BY_LANGUAGE.items():
        articles = inputs.read_texts(f"text/wikinews-{code}.jsonl.gz")
        texts = inputs.write_texts(inputs.take_words(articles, LANGUAGE_WORD_COUNT), f"of news ({code})")
        table.add_peer_row(f"spaCy NER, `{peer}`", texts.label, workspace.time_peer(peer, texts.path), texts.count)
        timing = workspace.time_api("map_texts", {"texts": texts.path}, warm_up=True)
        table.add_row("`api.map_texts`, models loaded", texts.label, get_call_timing(timing), texts.count)


def measure_paragraph(workspace: Workspace) -> None:
    [timing] = workspace.time_dock({"paragraphs": workspace.inputs.list_paragraphs(PARAGRAPH_COUNT)})
    durations = json.loads(timing.output)
    print_header("The dock", "Step", "Milliseconds")
    for label, key in (
        ("Added to QGIS's start", "load_seconds"),
        ("A pasted paragraph, from cold", "cold_seconds"),
        ("A pasted paragraph, warm (median)", "seconds"),
    ):
        print_row(label, round(1000 * durations[key]))


def measure_huge_inputs(workspace: Workspace) -> None:
    inputs = workspace.inputs
    table = TimingTable("Huge inputs, of repeated texts", "Words")
    sentences = inputs.repeat_sentences(inputs.scale_count(HUGE_ROW_COUNT))
    rows = inputs.write_texts(sentences, f"in {len(sentences):,} rows")
    timing = workspace.time_algorithm("maplayer", INPUT=rows.path, FIELDS="text", **workspace.create_outputs())
    table.add_row("`qgis_process` maplayer", rows.label, timing, rows.count)

    news, length = "\n\n".join(inputs.articles), inputs.scale_count(HUGE_TEXT_CHARACTERS)
    text = "\n\n".join(islice(cycle([news]), length // len(news) + 1))[:length]
    long_text = inputs.write_texts([text], f"in one text of {length / 1e6:g} MB")
    for name, parameters in (
        ("mapfiles", {"FOLDER": inputs.write_files([text])}),
        ("maplayer", {"INPUT": long_text.path, "FIELDS": "text"}),
    ):
        timing = workspace.time_algorithm(name, **parameters, **workspace.create_outputs())
        table.add_row(f"`qgis_process` {name}", long_text.label, timing, long_text.count)


def _time_text_interfaces(workspace: Workspace, table: TimingTable, texts: TableInput, directory: Path) -> None:
    rows, strings = {"INPUT": texts.path, "FIELDS": "text"}, {"texts": texts.path}

    def add_row(interface: str, timing: Timing) -> None:
        table.add_row(interface, texts.label, timing, texts.count)

    add_row("`qgis_process` maplayer", workspace.time_algorithm("maplayer", **rows, **workspace.create_outputs()))
    add_row(
        "`qgis_process` mapfiles", workspace.time_algorithm("mapfiles", FOLDER=directory, **workspace.create_outputs())
    )
    add_row(
        "`qgis_process` extract", workspace.time_algorithm("extract", **rows, OUTPUT=workspace.create_path(".gpkg"))
    )
    add_row("`placelens map`", workspace.time_cli("map", directory, "-o", workspace.create_path(".gpkg")))
    output = workspace.create_path(".csv")
    add_row("`placelens extract`", workspace.time_cli("extract", texts.path, "--field", "text", "-o", output))
    add_row("`api.map_texts`", timing := workspace.time_api("map_texts", strings, warm_up=texts.count > 1))
    if texts.count > 1:
        add_row("`api.map_texts`, models loaded", get_call_timing(timing))
    add_row("`api.map_files`", workspace.time_api("map_files", directory))
    add_row("`api.map_dataframe`", workspace.time_api("map_dataframe", {"frame": texts.path}, "text"))
    add_row("`api.extract`", workspace.time_api("extract", strings))
    timing = workspace.time_api("resolve_spans", strings, {"spans": texts.path})
    add_row("`api.resolve_spans`, the call alone", get_call_timing(timing))
