import subprocess
import sys

import pytest

from placelens.engine.text.language_detection import detect_language, find_unsupported_passage

ENGLISH_PARAGRAPH = "The council said that the bridge would stay closed until the engineers have inspected it."
POLISH_PARAGRAPH = "Most pozostanie zamknięty do czasu, aż inżynierowie sprawdzą jego stan po powodzi."
FRENCH_PARAGRAPH = "La police a fermé la rue de Rivoli après un incendie dans le quartier, selon la mairie."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Das Hochwasser in Passau ist über Nacht weiter gestiegen.", "de"),
        (FRENCH_PARAGRAPH, "fr"),
        ("El incendio comenzó en una bodega del centro de Bogotá.", "es"),
        ("Il ponte è stato chiuso dalla polizia di Genova.", "it"),
        ("De brandweer heeft een woning in Zwolle ontruimd.", "nl"),
        ("A chuva alagou várias ruas do centro de Recife.", "pt"),
        ("Banjir melanda Jakarta dan warga mengungsi dari rumah untuk sementara.", "id"),
        ("Els bombers han tancat el carrer per un incendi que va començar a la nit en una de les cases.", "ca"),
        ("В Москве закрыли несколько улиц.", "ru"),
        ("北京今天下了大雨，多条道路封闭。", "zh"),
        ("", ""),
        ("12345", ""),
    ],
)
def test_detect_language_returns_code(text, expected):
    assert detect_language(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Winnipeg",
        "Kuala Lumpur",
        "Road shut in Vilanova i la Geltrú",
        "Flights from Los Angeles to Las Vegas and El Paso were late.",
        "stuck in la traffic again, las vegas next",
        "Athens (Greek: Αθήνα) is the capital city of Greece.",
        "1200 BLK N 52ND ST 😀😀😀😀😀😀😀",
    ],
)
def test_foreign_names_do_not_change_english(text):
    assert detect_language(text) == "en"


def test_find_unsupported_passage_returns_offset_and_code():
    text = "\n\n".join([ENGLISH_PARAGRAPH, FRENCH_PARAGRAPH, POLISH_PARAGRAPH, ENGLISH_PARAGRAPH])
    assert find_unsupported_passage(text, "en") == (text.index(POLISH_PARAGRAPH), "pl")
    assert find_unsupported_passage(text.replace(POLISH_PARAGRAPH, ""), "en") is None


def test_plain_prose_loads_neither_identifier_nor_spacy():
    texts = [
        ENGLISH_PARAGRAPH,
        FRENCH_PARAGRAPH,
        "Es brannte auf dem Hof. Niemand wurde bei dem Feuer verletzt und der Stall steht.",
    ]
    script = f"""
import sys
from placelens.engine.languages import get_language
from placelens.engine.text.language_detection import detect_language
from placelens.engine.text.sentences import split_sentences
for text in {texts!a}:
    code = detect_language(text)
    print(code, len(list(split_sentences(text, get_language(code)))))
print(*{{"py3langid", "spacy"}} & set(sys.modules))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["en", "1", "fr", "1", "de", "2"]


def test_gloss_in_another_script_does_not_decide_language():
    text = "Argun (Russian: Аргу́н; Chechen: Устрада) is a town on the Argun River. Population: 29,525 (2010 Census)."
    assert detect_language(text) == "en"
