import pytest

from placelens import api
from placelens.engine.core.errors import InputError
from placelens.engine.core.output_schema import build_document_row

GERMAN_TEXT = "Das Hochwasser in Passau ist über Nacht weiter gestiegen."
RUSSIAN_TEXT = "В Москве закрыли несколько улиц."


def test_each_document_gets_its_own_language():
    results = list(api.map_texts([GERMAN_TEXT, "The road to Leeds was closed after the flood.", RUSSIAN_TEXT]))
    assert [build_document_row(result)["language"] for result in results] == ["de", "en", "ru"]
    assert [bool(result.document.problems) for result in results] == [False, False, True]
    assert 'unsupported language "ru"' in results[2].document.problems[0]


def test_document_language_overrides_setting_and_setting_overrides_detection():
    documents = [api.Document("1", "text", GERMAN_TEXT), api.Document("2", "text", GERMAN_TEXT, language="fr")]
    results = api.map_texts(documents, api.Settings(language="NL-be"))
    assert [result.document.language for result in results] == ["nl", "fr"]


def test_settings_reject_unsupported_language():
    with pytest.raises(InputError, match="'German'; expected one of de, en"):
        api.Settings(language="German")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20 Kilometer nordöstlich von Mailand", "20 km NE of Milan"),
        ("1.200 km südlich von Kairo", "1,200 km S of Cairo"),
        ("a 12,5 km al suroeste de Lima", "12.5 km SW of Lima"),
        ("10 km au nord-est de Nice", "10 km NE of Nice"),
        ("10 km a nord-ovest di Perugia", "10 km NW of Perugia"),
        ("5 km ten zuidoosten van Zwolle", "5 km SE of Zwolle"),
        ("15 km a leste de Braga", "15 km E of Braga"),
    ],
)
def test_offset_cell_is_parsed_in_its_own_language(text, expected):
    [result] = api.geocode([text])
    assert result.primary_place.name.startswith(expected)


@pytest.mark.parametrize(("code", "expected_lon"), [("de", 6.0839), ("es", -6.0839)])
def test_letter_o_is_east_or_west_by_language(code, expected_lon):
    [result] = api.geocode(["50,7753° N, 6,0839° O"], api.Settings(language=code))
    assert result.primary_place.lon == pytest.approx(expected_lon)
