import numpy as np
import pytest
import torch

from placelens.engine.core.errors import InputError
from placelens.engine.core.paths import PACKAGE_DIRECTORY
from placelens.engine.tagging.manifest import BUNDLED_MODEL_DIRECTORY, read_manifest
from placelens.engine.tagging.onnx_session import OnnxSession
from placelens.engine.tagging.tagger import Tagger
from placelens.training.tagger.finetune import finetune
from placelens.training.tagger.model_export import read_model

V1_MODEL_DIRECTORY = PACKAGE_DIRECTORY / "tests/released_formats/v1/tagger"


def tag_phrases(directory, text):
    return [mention.text for mention in Tagger(directory).tag([text])[0]]


def test_finetuned_model_learns_corrections_and_keeps_other_results(tmp_path):
    corrections = {"The ward meets at the usual spot tonight.": ["usual spot"], "We flew to Lisbon.": []}
    (tmp_path / "a.txt").write_text("The ward meets at the {usual spot} tonight.\nWe flew to Lisbon.\n")
    finetune([tmp_path / "a.txt"], tmp_path / "model")
    for text, expected in corrections.items():
        assert tag_phrases(BUNDLED_MODEL_DIRECTORY, text) != expected
        assert tag_phrases(tmp_path / "model", text) == expected
    assert tag_phrases(tmp_path / "model", "Fire at 410 Elm St, Dayton, Ohio") == ["410 Elm St, Dayton, Ohio"]
    assert read_manifest(tmp_path / "model") == read_manifest(BUNDLED_MODEL_DIRECTORY)


def test_released_model_can_be_finetuned_with_its_own_head_count(tmp_path):
    (tmp_path / "a.txt").write_text("we saw {[s firststreet morestreet]} today\n")
    finetune([tmp_path / "a.txt"], tmp_path / "model", start=V1_MODEL_DIRECTORY, steps=3)
    config = read_model(tmp_path / "model")[0].config
    assert (config.head_count, config.candidate_threshold) == (12, 0)
    assert tag_phrases(tmp_path / "model", "we saw firstarea morearea today") == ["firstarea morearea"]


def test_student_read_from_graph_agrees_with_onnx_runtime():
    student, encoder, _ = read_model(BUNDLED_MODEL_DIRECTORY)
    subwords = encoder.encode(["Crews closed N. Broad St. in Philadelphia" + " and the talk went on" * 5])
    session = OnnxSession(BUNDLED_MODEL_DIRECTORY, thread_count=1)
    expected = session.predict_probabilities(subwords, tolerance=-1)
    with torch.no_grad():
        logits, _ = student(torch.from_numpy(subwords.features).long()[None], None)
    assert np.abs(logits[-1, 0].softmax(-1).numpy() - expected)[subwords.is_word_start].max() < 0.1


def test_nonempty_output_directory_is_rejected_and_kept(tmp_path):
    (tmp_path / "a.txt").write_text("Meet us at {the Glebe}.\n")
    with pytest.raises(InputError, match="already exists"):
        finetune([tmp_path / "a.txt"], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_file_without_sentences_is_rejected(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    with pytest.raises(InputError, match="no sentences"):
        finetune([tmp_path / "a.txt"], tmp_path / "model")
