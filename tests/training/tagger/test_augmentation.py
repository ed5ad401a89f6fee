import random

import pytest
import torch

from placelens.engine.tagging.manifest import BUNDLED_MODEL_DIRECTORY
from placelens.engine.tagging.subword_encoder import SubwordEncoder
from placelens.training.tagger.augmentation import Augmenter
from placelens.training.tagger.batching import DEVICE
from placelens.training.tagger.corpus import read_written_examples
from placelens.training.tagger.distillation import CaseAugmenter
from placelens.training.tagger.examples import parse_braces
from placelens.training.tagger.name_sampling import NameSampler
from placelens.training.tagger.toponyms import Toponym

TOPONYMS = [Toponym("Ulm", 4)]


def get_context_segments(example):
    offsets = [offset for span in example.spans for part in span.parts for offset in (part.start, part.end)]
    offsets = [0, *offsets, len(example.text)]
    return [example.text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)]


def test_swap_place_names_changes_only_the_parts():
    examples_by_language = read_written_examples()
    augmenter, rng = Augmenter(examples_by_language, TOPONYMS, []), random.Random(0)
    for language, examples in examples_by_language.items():
        examples = examples[::10]
        swapped = [augmenter.swap_place_names(example, language, rng) for example in examples]
        assert swapped != examples
        assert list(map(get_context_segments, swapped)) == list(map(get_context_segments, examples))


@pytest.mark.parametrize(("template", "expected"), [("{}straße", "Ulmstraße"), ("{} Street", "Ulm Street")])
def test_recombined_street_name_keeps_its_generic_part(template, expected):
    names = [template.format(name) for name in ("Kant", "Berg", "Park", "Wald", "Bach")]
    sampler = NameSampler("de", [parse_braces(f"{{[s {name}]}}") for name in names], TOPONYMS)
    rng = random.Random(0)
    assert {sampler.sample_name("street", rng) for _ in range(200)} == {*names, expected}


def test_case_augmenter_matches_encoding_of_recased_text():
    encoder = SubwordEncoder.load(BUNDLED_MODEL_DIRECTORY)
    text = "a van hit 12 Zwijndrecht Road in the UK"
    expected = {
        tuple(encoder.encode([variant]).features.flatten().tolist())
        for variant in (text, text.lower(), text.upper(), "A Van Hit 12 Zwijndrecht Road In The UK")
    }
    torch.manual_seed(0)
    features = torch.from_numpy(encoder.encode([text]).features).to(DEVICE).long().expand(500, -1, -1)
    assert set(map(tuple, CaseAugmenter(encoder.tokenizer).change_case(features).flatten(1).tolist())) == expected
