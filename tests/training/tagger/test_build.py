import gzip
import json
import sys

import pytest
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from placelens.engine.tagging.manifest import BUNDLED_MODEL_DIRECTORY, NETWORK_FILE, SCREEN_FILE, TOKENIZER_FILE
from placelens.engine.tagging.tagger import Tagger
from placelens.training.tagger import build
from placelens.training.tagger.corpus import Corpus, read_written_examples
from placelens.training.tagger.initialization import train_tokenizer

DEV_SENTENCE = "The ferry to Oban was cancelled on Tuesday because of strong winds."
TRAINING_SENTENCE = "Die Fähre nach Kiel fiel aus."


def write_records(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"id": str(index), **record}) for index, record in enumerate(records))
    path.write_bytes(gzip.compress("\n".join(lines).encode()))


def run_build(directory, output_name, *options):
    arguments = [directory / "data", "--work", directory / "work", "-o", directory / output_name, *options]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["build", *map(str, arguments), "--teacher", str(directory / "teacher")])
        build.main()
    return directory / output_name


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """A data directory, a tiny random teacher, and the result of one short build from random weights."""
    directory = tmp_path_factory.mktemp("build")
    data = directory / "data"
    write_records(data / "mentions/dev.jsonl.gz", [{"text": DEV_SENTENCE, "spans": [{"start": 13, "end": 17}]}])
    write_records(data / "text/news-de.jsonl.gz", [{"text": f"{TRAINING_SENTENCE} {DEV_SENTENCE.upper()}"}])
    spans, other = [{"start": 14, "end": 18, "label": "LOC"}], [{"start": 0, "end": 4, "label": "PER"}]
    records = [{"text": f"Anna wohnt in Bonn seit {year}.", "spans": spans, "other": other} for year in range(3000)]
    write_records(data / "ner/people-de/train.jsonl.gz", records)
    tokenizer = train_tokenizer(example.text for example in read_written_examples()["en"][::10])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(directory / "teacher")
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
    )
    BertModel(config).save_pretrained(directory / "teacher")
    run_build(directory, "model", "--effort", 0.0003)
    return directory


def test_built_model_runs_in_the_engine(directory):
    [mentions] = Tagger(directory / "model").tag([DEV_SENTENCE])
    assert all(DEV_SENTENCE[mention.start : mention.end] == mention.text for mention in mentions)
    assert (directory / "model" / TOKENIZER_FILE).stat().st_size > 10_000
    assert (directory / "model" / SCREEN_FILE).exists()


def test_corpus_has_text_by_language_without_dev_sentences(directory):
    corpus = Corpus.load(directory / "work/corpus.json.xz")
    assert [text for text in corpus.unlabeled["de"] if "Anna" not in text] == [TRAINING_SENTENCE]
    assert [span.label for span in corpus.auxiliary["people-de"][0].spans] == ["PER", "mention"]
    assert ("Deutschland", 5, "de") in corpus.toponyms


def test_second_build_reuses_the_stage_files(directory):
    output = run_build(directory, "repeated", "--effort", 1)
    assert (output / NETWORK_FILE).stat().st_size == pytest.approx(
        (directory / "model" / NETWORK_FILE).stat().st_size, 0.01
    )
    assert Tagger(output).tag([DEV_SENTENCE]) == Tagger(directory / "model").tag([DEV_SENTENCE])


def test_start_model_supplies_tokenizer_and_weights(directory, tmp_path):
    (tmp_path / "work").mkdir()
    for name in ("teacher", "work/corpus.json.xz", "work/finetuned-teacher.safetensors"):
        (tmp_path / name).symlink_to(directory / name)
    output = run_build(tmp_path, "model", "--effort", 0.00001, "--start", BUNDLED_MODEL_DIRECTORY)
    assert [mention.text for mention in Tagger(output).tag([DEV_SENTENCE])[0]] == ["Oban"]


def test_missing_dev_file_is_reported(tmp_path):
    with pytest.raises(SystemExit, match=r"dev\.jsonl\.gz is missing"):
        run_build(tmp_path, "model")
