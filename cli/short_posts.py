"""The subcommands `train-poi` and `rank-poi`."""

import argparse
from collections import Counter
from pathlib import Path

from ..engine.core.output_schema import COLUMNS, RANKING_COLUMNS
from ..engine.core.ranking_options import DEFAULT_CONFIDENCE, METHODS, RankingOptions
from ..engine.core.row_documents import POST_SEPARATOR, TextFields
from ..engine.operations.table_documents import read_table_documents
from .invocation import InputPath, Invocation
from .options import Commands, add_command, add_language_option, add_layer_output, add_table_input

_FIELD_OPTIONS = {
    "--venue-id": "each venue's key",
    "--venue-name": "each venue's name",
    "--tip-venue": "the key of each tip's venue",
    "--tip-text": "each tip's text",
}


def add_commands(commands: Commands) -> None:
    summary = "train a PoI model from venues and their tips"
    parser = add_command(commands, "train-poi", _run_train, summary, "--venues venues.csv --tips tips.csv -o city.poi")
    add = parser.add_argument
    add("--venues", type=InputPath, required=True, metavar="TABLE", help="venues with positions, or geotagged posts")
    add("--tips", type=InputPath, metavar="TABLE", help="tips, each with its venue's key")
    for flag, content in _FIELD_OPTIONS.items():
        add(flag, default="", metavar="NAME", help=f"the column with {content}; found by its usual names by default")
    add("--lexicon", type=InputPath, metavar="FILE", help="your own phrases, one a line")
    add_language_option(parser)
    add("-o", "--output", required=True, type=Path, metavar="FILE.poi", help="the model")

    summary = "place short posts by their wording, with a PoI model"
    example = "posts.csv --field text --poi-model city.poi --top-n 3 -o posts.gpkg"
    parser = add_command(commands, "rank-poi", _run_rank, summary, example)
    add_table_input(parser, "a column with the post's text")
    add = parser.add_argument
    add("--poi-model", type=InputPath, required=True, metavar="FILE")
    add("--top-n", type=int, default=1, metavar="COUNT", help="places for each post")
    add("--min-confidence", type=float, default=DEFAULT_CONFIDENCE, metavar="PROBABILITY", help="0 answers every post")
    add("--method", choices=METHODS, default=METHODS[0], help="the others are the FGST-L paper's, for comparison")
    add("--theta", type=float, help="the threshold of the hint filter")
    add_layer_output(parser, "the ranked places", unmatched="the posts that were not placed")


def _run_train(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.poi_training import PoiFields, train_poi_model

    invocation.check_files(("--output", options.output))
    tips = invocation.resolve_input(options.tips) if options.tips not in (None, options.venues) else None
    fields = PoiFields(options.venue_id, options.venue_name, options.tip_venue, options.tip_text)
    venues = invocation.resolve_input(options.venues)
    train_poi_model(venues, tips, options.output, fields, options.lexicon, invocation, options.language)


def _run_rank(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.poi_ranking import rank_poi

    ranking_options = RankingOptions(options.top_n, options.min_confidence, options.method, options.theta)
    text_fields = TextFields(options.field, separator=POST_SEPARATOR)
    counts: Counter[str] = Counter()
    with invocation.open_outputs({"POINTS": "output", "UNMATCHED": "unmatched"}) as outputs:
        columns, documents = read_table_documents(invocation.resolve_input(options.path), text_fields, invocation)
        outputs.open_layers({"POINTS": COLUMNS["POINTS"] | RANKING_COLUMNS, "UNMATCHED": COLUMNS["UNMATCHED"]}, columns)
        for document, table, rows in rank_poi(documents, options.poi_model, ranking_options):
            counts[table] += 1
            for row in rows:
                outputs.add_row({"table": table, "attributes": document.attributes, **row})
    invocation.info(f"Posts placed: {counts['POINTS']:,}. Not placed: {counts['UNMATCHED']:,}.")
