import io
import json
import random
import zipfile

import numpy as np
import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.core.ranking_options import RankingOptions
from placelens.engine.languages import Language, get_language
from placelens.engine.poi import model_file
from placelens.engine.poi.model_file import FORMAT_VERSION, HEADER_NAME, load_model
from placelens.engine.poi.ranker import Ranker


@pytest.fixture
def members(model_path):
    with zipfile.ZipFile(model_path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def serialize_array(values):
    content = io.BytesIO()
    np.save(content, values)
    return content.getvalue()


def test_training_is_deterministic(train_model_file, sample_venues, members):
    with zipfile.ZipFile(train_model_file(sample_venues)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == members


def test_file_contains_no_tip_text(members):
    assert not any(b"cannoli" in content.lower() for content in members.values())


def test_newer_format_version_is_rejected(tmp_path, members):
    header = json.dumps({**json.loads(members[HEADER_NAME]), "version": FORMAT_VERSION + 1})
    with pytest.raises(InputError, match="Update Placelens"):
        load_model(write_zip(tmp_path / "new.poi", {**members, HEADER_NAME: header}))


def test_foreign_missing_and_truncated_files_are_rejected(tmp_path, model_path):
    model_bytes = model_path.read_bytes()
    path = tmp_path / "bad.poi"
    for content in (
        b"",
        b"id,text\n",
        model_bytes[: len(model_bytes) // 2],
        write_zip(path, {"a.txt": "b"}).read_bytes(),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a PoI model"):
            load_model(path)
    with pytest.raises(InputError, match="cannot be read"):
        load_model(tmp_path / "absent.poi")


def test_object_array_is_not_unpickled(tmp_path, members):
    objects = serialize_array(np.array([{"any": "object"}] * 18))
    with pytest.raises(InputError, match="not a PoI model") as error:
        load_model(write_zip(tmp_path / "objects.poi", {**members, "venue_priors.npy": objects}))
    assert "allow_pickle" in str(error.value.__cause__)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_model_with_corrupted_array_is_rejected_or_still_ranks(tmp_path, members):
    rng = random.Random(0)
    rejected_count = 0
    for name in sorted(set(members) - {HEADER_NAME}):
        values = np.load(io.BytesIO(members[name]))
        corrupted = np.atleast_1d(values).copy()
        corrupted.flat[rng.randrange(corrupted.size)] = np.array(rng.choice([-1, 2**31 - 1])).astype(values.dtype)
        for replacement in (corrupted, np.atleast_1d(values)[:-1]):
            try:
                ranker = Ranker(write_zip(tmp_path / "corrupted.poi", {**members, name: serialize_array(replacement)}))
            except InputError:
                rejected_count += 1
            else:
                assert ranker.rank_texts(["koi at the zoo"], RankingOptions(top_n=2, min_confidence=0))[0].predictions
    assert rejected_count >= len(members)


def test_unsupported_language_is_rejected(tmp_path, members):
    header = json.dumps({**json.loads(members[HEADER_NAME]), "language": "xx"})
    with pytest.raises(InputError, match="unsupported language 'xx'"):
        load_model(write_zip(tmp_path / "new.poi", {**members, HEADER_NAME: header}))


def test_loaded_model_tokenizes_in_its_stored_language(train_model_file, monkeypatch):
    values = {"language.stemmer": "german", "poi.stop_words": "die sind", "poi.name_abbreviations": ""}
    language = Language("xx", {**get_language().values, **values})
    monkeypatch.setattr(model_file, "list_language_codes", lambda: ["en", "xx"])
    monkeypatch.setattr(model_file, "get_language", {"en": get_language(), "xx": language}.get)
    venues = [
        (name, (lat, 10), [f"Die {word} sind gut, Besuch {index}" for index in range(10)])
        for name, lat, word in [("Nord", 54, "Brezeln"), ("Mitte", 52, "Würste"), ("Süd", 50, "Torten")]
    ]
    [result] = Ranker(train_model_file(venues, language)).rank_texts(["Wurst"], RankingOptions(min_confidence=0))
    assert (result.predictions[0].venue_name, result.predictions[0].entities) == ("Mitte", "Wurst")
