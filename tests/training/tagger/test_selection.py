from spacy.tokens import Doc
from spacy.vocab import Vocab

from placelens.training.tagger.selection import select_sentences


def create_sentence(text, parts_of_speech, entities):
    return Doc(Vocab(), text.split(), pos=parts_of_speech.split(), ents=entities.split())


def test_select_sentences_prefers_heuristic_matches_and_skips_sentences_without_places():
    matched = create_sentence("Kensington in Philadelphia", "PROPN ADP PROPN", "B-GPE O B-GPE")
    unmatched = create_sentence("Philadelphia voted", "PROPN VERB", "B-GPE O")
    no_place = create_sentence("Nobody voted", "NOUN VERB", "O O")
    selected = select_sentences([matched, unmatched, no_place] * 10, count=5)
    assert sorted(selected) == [matched.text] * 4 + [unmatched.text]
