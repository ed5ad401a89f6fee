import shutil

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from placelens.engine.text.language_identifier import load_identifier

TEXT = "Most pozostanie zamknięty do czasu, aż inżynierowie sprawdzą jego stan."


@pytest.fixture(scope="module")
def expected():
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).rank(TEXT)


def rank_languages(monkeypatch, data_directory):
    monkeypatch.setenv("PLACELENS_HOME", str(data_directory))
    return load_identifier().rank(TEXT)


def test_new_reused_and_truncated_copies_rank_as_the_library_does(tmp_path, monkeypatch, expected):
    assert rank_languages(monkeypatch, tmp_path / "new") == expected
    assert rank_languages(monkeypatch, shutil.copytree(tmp_path / "new", tmp_path / "reused")) == expected
    [path] = (tmp_path / "new").rename(tmp_path / "truncated").rglob("weights.npy")
    size = path.stat().st_size
    path.write_bytes(path.read_bytes()[:1000])
    assert rank_languages(monkeypatch, tmp_path / "truncated") == expected
    assert path.stat().st_size == size


def test_unwritable_data_directory_does_not_prevent_loading(tmp_path, monkeypatch, expected):
    (tmp_path / "file").touch()
    assert rank_languages(monkeypatch, tmp_path / "file") == expected
