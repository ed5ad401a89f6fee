"""Times training and ranking at the FGST-L paper's scale: python -m placelens.benchmarks.poi_scale DATA/tips

The city is synthetic. Each venue copies the name of a real template venue, and each tip joins halves of two of the
template's tips, so that word frequencies and lengths are realistic. Tips per venue are as skewed as in the paper.
"""

from __future__ import annotations

import argparse
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from placelens.engine.core.ranking_options import RankingOptions
from placelens.engine.core.records import Document
from placelens.engine.operations.poi_ranking import rank_poi

from .poi_data import CITIES, read_rows, train_from_rows

VENUE_COUNT, TIP_COUNT, POST_COUNT = 75_000, 500_000, 30_000
DISTRICT_COUNT, CITY_SIGMA_DEGREES, DISTRICT_SIGMA_DEGREES = 300, 0.07, 0.008
CITY_CENTER = 40.73, -73.94
POPULARITY_SIGMA = 1.3


class SyntheticCity:
    def __init__(self, directory: Path) -> None:
        self._rng = np.random.default_rng(0)
        texts_by_name = defaultdict(list)
        for city in CITIES:
            names = {venue["venue_id"]: venue["name"] for venue in read_rows(directory / city / "venues.csv.gz")}
            for tip in read_rows(directory / city / "tips_train.csv.gz"):
                texts_by_name[names[tip["venue_id"]]].append(tip["text"])
        # The most popular venues get the templates with the most tips.
        self._templates = sorted(texts_by_name.items(), key=lambda template: -len(template[1]))
        popularity = np.sort(self._rng.lognormal(0, POPULARITY_SIGMA, VENUE_COUNT))[::-1]
        self._venue_probabilities = popularity / popularity.sum()

    def generate_venues(self) -> Iterator[dict[str, str]]:
        districts = self._rng.normal(CITY_CENTER, CITY_SIGMA_DEGREES, (DISTRICT_COUNT, 2))
        positions = self._rng.normal(self._rng.choice(districts, VENUE_COUNT), DISTRICT_SIGMA_DEGREES)
        for venue, (lat, lon) in enumerate(positions):
            name = self._templates[venue % len(self._templates)][0]
            yield {"venue_id": f"v{venue}", "name": name, "lat": str(lat), "lon": str(lon)}

    def generate_tips(self, count: int) -> Iterator[dict[str, str]]:
        venues = self._rng.choice(VENUE_COUNT, count, p=self._venue_probabilities).tolist()
        for index, (venue, draws) in enumerate(zip(venues, self._rng.random((count, 2)), strict=True)):
            texts = self._templates[venue % len(self._templates)][1]
            first, second = (texts[int(draw * len(texts))].split() for draw in draws)
            # The suffix keeps tips from being dropped as duplicates.
            words = [*first[: len(first) // 2], *second[len(second) // 2 :], str(index % 1000)]
            yield {"venue_id": f"v{venue}", "text": " ".join(words)}


def time_training(directory: Path, model_path: Path) -> str:
    city = SyntheticCity(directory)
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    counts = train_from_rows(city.generate_venues(), city.generate_tips(TIP_COUNT), model_path)
    seconds, cpu_seconds = time.perf_counter() - start_time, time.process_time() - start_cpu_time
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return (
        f"Trained on {counts.venues:,} venues and {counts.tips:,} tips in {seconds:.0f} s ({cpu_seconds:.0f} s of CPU) "
        f"and {gigabytes:.2f} GB, including tip generation. The file has {model_path.stat().st_size / 1e6:.0f} MB."
    )


def time_ranking(directory: Path, model_path: Path) -> Iterator[str]:
    posts = [Document("", "", tip["text"]) for tip in SyntheticCity(directory).generate_tips(POST_COUNT)]
    start_time = time.perf_counter()
    list(rank_poi(posts[:1], model_path, RankingOptions()))
    yield f"Opened the model and ranked one post in {time.perf_counter() - start_time:.1f} s."
    for options in (RankingOptions(), RankingOptions(min_confidence=0), RankingOptions(5, min_confidence=0)):
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        count = sum(1 for _ in rank_poi(posts, model_path, options))
        rate, cpu_rate = count / (time.perf_counter() - start_time), count / (time.process_time() - start_cpu_time)
        yield f"Ranked {rate:,.0f} posts a second ({cpu_rate:,.0f} a second of CPU) with {options}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tips", type=Path, help="the directory with the cities' venues and tips")
    parser.add_argument("--model", type=Path, help="keep the model here; if it exists, time only the ranking")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        model_path = arguments.model or Path(temporary_directory, "city.poi")
        if not model_path.exists():
            # In a separate process, the peak memory is that of training alone.
            with ProcessPoolExecutor(1) as executor:
                print(executor.submit(time_training, arguments.tips, model_path).result())
        for line in time_ranking(arguments.tips, model_path):
            print(line)


if __name__ == "__main__":
    main()
