"""Prints how long a peer takes to tag a table of texts on every core, with its model already loaded."""

from __future__ import annotations

import argparse
import os
import time
from pathlib import Path

from placelens.benchmarks.data_files import read_records
from placelens.benchmarks.tagging_peers import load_bert_finder, load_spacy_finder

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="BERT, or the name of a spaCy package")
    parser.add_argument("table", type=Path)
    parser.add_argument("--whole", action="store_true", help="run spaCy's whole pipeline, not only its recognizer")
    options = parser.parse_args()
    core_count = os.process_cpu_count() or 1
    find_entities = (
        load_bert_finder(core_count)
        if options.model == "BERT"
        else load_spacy_finder(options.model, core_count, options.whole)
    )
    texts = [row["text"] for row in read_records(options.table)]
    find_entities(["Crews reached Leeds."])
    start_time = time.perf_counter()
    find_entities(texts)
    print(f"seconds={time.perf_counter() - start_time}")
