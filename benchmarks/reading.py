"""CPU time and peak memory of reading large files, and of coordinate scanning. For Linux.

python -m placelens.benchmarks.reading DATA_DIRECTORY
"""

from __future__ import annotations

import argparse
import csv
import gzip
import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from openpyxl import Workbook

from placelens.engine.coordinates import find_coordinates
from placelens.engine.reading.document_source import DocumentSource

SENTENCE = "A water main burst in the 3100 block of North Broad Street, near the café."
TEXT_BYTES = 50_000_000
REFERENCE_WORD_COUNT = 500_000


def generate_records(count: int) -> Iterator[dict[str, object]]:
    return ({"id": index, "date": "2024-03-01", "text": f"{SENTENCE} {index}"} for index in range(count))


def write_file(path: Path, row_count: int) -> None:
    if path.suffix == ".xlsx":
        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet()
        sheet.append(["id", "date", "text"])
        for record in generate_records(row_count):
            sheet.append(list(record.values()))
        workbook.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, ["id", "date", "text"])
            writer.writeheader()
            writer.writerows(generate_records(row_count))
        elif path.suffix == ".jsonl":
            file.writelines(f"{json.dumps(record)}\n" for record in generate_records(row_count))
        elif path.suffix == ".json":
            json.dump(list(generate_records(row_count)), file)
        else:
            paragraph = f"{SENTENCE[:-1]} and\n" * 5 + f"{SENTENCE}\n\n"
            file.write(paragraph * (TEXT_BYTES // len(paragraph)))


def measure_reading(path: Path) -> None:
    problems = [bool(document.problems) for document in DocumentSource([path]).iter_documents()]
    usages = [resource.getrusage(target) for target in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    megabytes = max(usage.ru_maxrss for usage in usages) // 1000
    print(
        f"{path.suffix}: {len(problems):,} documents, {sum(problems)} problems, {seconds:.1f} s, {megabytes} MB",
        flush=True,
    )


def run_in_subprocess(task: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.Process(target=task, args=arguments)
    process.start()
    process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a directory whose text/ holds .jsonl.gz corpora")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        for suffix in (".txt", ".md", ".csv", ".jsonl", ".json", ".xlsx"):
            run_in_subprocess(write_file, Path(directory, f"large{suffix}"), options.rows)
            run_in_subprocess(measure_reading, Path(directory, f"large{suffix}"))
    for corpus in sorted(options.data.glob("text/*.jsonl.gz")):
        with gzip.open(corpus) as lines:
            texts = [json.loads(line)["text"] for line in lines]
        word_count = sum(len(text.split()) for text in texts)
        start_time = time.process_time()
        match_count = sum(len(find_coordinates(text)) for text in texts)
        seconds = (time.process_time() - start_time) * REFERENCE_WORD_COUNT / word_count
        counts = f"{word_count:,} words, {match_count} coordinates"
        print(f"{corpus.name}: {counts}, {seconds:.3f} s for {REFERENCE_WORD_COUNT:,} words")


if __name__ == "__main__":
    main()
