import random
import textwrap
from itertools import pairwise

import pytest

from placelens.engine.languages import get_language
from placelens.engine.text.sentences import MAX_WINDOW_LENGTH, split_sentences, split_windows

STORY = (
    "A water main burst at 5505 Forbes Ave., Pittsburgh, on Monday night. Crews from the Allegheny County Public Works "
    "Department closed N. Craig St. between Fifth Avenue and Bayard Street until dawn. The U.S. Postal Service moved "
    "its vans to Mt. Lebanon, Pa., and said that deliveries would resume by noon."
)


def split_texts(text):
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Fire broke out on N. Broad St. near Temple.", "Nobody was hurt."],
        ["They met at 12 Elm Ave. Tuesday.", "Mr. Lincoln stayed in Washington, D.C. Friday."],
        ["CRASH AT OAK BLVD. AND W. 3RD ST. IN DAYTON"],
        ["It stood on Main St.", "The roof fell in."],
        ['"Is it Leeds?"', "Nobody knew!", "Crews left."],
        ["ATHENS, Ga. - Crews cleared the road."],
    ],
)
def test_abbreviation_is_not_sentence_boundary(expected):
    assert split_texts(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n  "])
def test_wrapping_at_any_width_does_not_change_sentences(newline):
    for width in range(24, 130):
        assert split_texts(newline.join(textwrap.wrap(STORY, width))) == split_texts(STORY), width


@pytest.mark.parametrize(
    "lines",
    [
        ["Leeds", "York", "Hull"],
        ["leeds", "york", "hull"],
        ["Storm Batters Leeds", "York crews said that they had cleared every road by the middle of the morning."],
        ["410 Elm Street, Dayton, Ohio", "12 Quay Street, Salem, Oregon", "9 Mill Lane, Reno, Nevada"],
        ["Closed today because of the flood:", "- Oak Street near the old mill", "- Elm Street at the bridge"],
        ["Floods close roads across Leeds", "York is next, forecasters say"],
    ],
)
def test_headlines_and_list_items_are_separate_sentences(lines):
    assert split_texts("\n".join(lines)) == lines


def test_full_width_headline_is_separate_sentence():
    headline = "Burst Water Main Closes Streets Across Central Pittsburgh"
    assert split_texts("\n".join([headline, *textwrap.wrap(STORY, 60)])) == [headline, *split_texts(STORY)]


def test_every_character_belongs_to_one_window():
    rng = random.Random(0)
    fragments = [
        "Leeds",
        "St.",
        "a",
        ".",
        "?",
        '"',
        " ",
        " ",
        " ",
        "😀",
        "x" * 300,
        " " * 200,
        "\t",
        "\u2028",
        "\r\n",
        "\n",
    ]
    for _ in range(300):
        text = "".join(rng.choices(fragments[: rng.randint(8, len(fragments))], k=rng.randint(0, 200)))
        windows = list(split_windows(text))
        assert all(w.start <= w.own_start < w.own_end <= w.end <= w.start + MAX_WINDOW_LENGTH for w in windows)
        assert all(first.own_end <= second.own_start for first, second in pairwise(windows))
        assert "".join("".join(text[w.own_start : w.own_end].split()) for w in windows) == "".join(text.split())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("de", ["Am 3. Mai brannte es in der Hauptstr. Ecke Parkweg.", "Anwohner riefen um 22 Uhr an."]),
        ("de", ["Es brannte in der Bahnhofstraße 5.", "Anwohner sahen Rauch.", "Der 1. FC Köln spielte."]),
        ("de", ["Laut Hr. Weber steht der Bau seit dem 12. Jh. Wache.", "Gesperrt war die A66.", "Autos standen."]),
        ("es", ["Ocurrió en la Avda. Colón, según el Dr. Ruiz.", "¿Hubo heridos?", "Nadie lo sabe."]),
        ("fr", ["Le feu a pris bd. Voltaire, près de St. Ambroise.", "Personne n'a été blessé."]),
        ("it", ["È successo in loc. Pratolino, dice il dott. Neri.", "Nessuno è ferito."]),
        ("nl", ["Het gebeurde aan de Burg. Jansenlaan.", "Niemand raakte gewond."]),
        ("pt", ["Foi na Av. Sen. Salgado Filho com a R. Dr. Flores.", "Ninguém se feriu."]),
    ],
)
def test_each_language_has_its_own_abbreviations_and_ordinals(code, expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in split_sentences(text, get_language(code))] == expected
