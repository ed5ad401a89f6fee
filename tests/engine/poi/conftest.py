import csv

import numpy as np
import pytest

from placelens.engine.core.paths import RESOURCES_DIRECTORY
from placelens.engine.languages import get_language
from placelens.engine.poi.corpus import Corpus
from placelens.engine.poi.model_file import save_model
from placelens.engine.poi.ranker import Ranker
from placelens.engine.poi.tokenization import get_tokenizer
from placelens.engine.poi.training.trainer import train_model
from placelens.engine.poi.venues import Venues


def _read_sample(name):
    with (RESOURCES_DIRECTORY / "samples" / "poi" / f"{name}.csv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _build_corpus(venues, phrases=None, language=None):
    positions = np.array([position for _, position, _ in venues], float)
    venue_table = Venues([f"v{index}" for index in range(len(venues))], [name for name, _, _ in venues], positions)
    tips = [(index, tip) for index, (_, _, tips) in enumerate(venues) for tip in tips]
    tip_venues = np.array([index for index, _ in tips], np.int32)
    language = language or get_language()
    tokens = get_tokenizer(language).encode_texts([tip for _, tip in tips])
    return Corpus.from_tips(venue_table, tokens, tip_venues, language, phrases)


@pytest.fixture(scope="session")
def read_sample():
    """`read_sample("posts")` returns the rows of that shipped sample file."""
    return _read_sample


@pytest.fixture(scope="session")
def build_corpus():
    """Builds a corpus from a list of (name, (lat, lon), tips)."""
    return _build_corpus


@pytest.fixture(scope="session")
def sample_venues():
    tips = _read_sample("tips")
    return [
        (
            venue["name"],
            (venue["lat"], venue["lon"]),
            [tip["text"] for tip in tips if tip["venue_id"] == venue["venue_id"]],
        )
        for venue in _read_sample("venues")
    ]


@pytest.fixture(scope="session")
def train_model_file(tmp_path_factory):
    def train(venues, language=None):
        path = tmp_path_factory.mktemp("model") / "city.poi"
        save_model(train_model(_build_corpus(venues, language=language)), path)
        return path

    return train


@pytest.fixture(scope="session")
def model_path(train_model_file, sample_venues):
    return train_model_file(sample_venues)


@pytest.fixture(scope="session")
def ranker(model_path):
    return Ranker(model_path)
