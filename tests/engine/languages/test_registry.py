import re

import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.languages import Language, get_country, get_language, list_countries, list_language_codes


@pytest.mark.parametrize("code", list_language_codes())
def test_language_file_loads_once_and_its_patterns_compile(code):
    language = get_language(code)
    assert language is get_language(code)
    assert language.name
    for key in language.values:
        if key.endswith("_pattern"):
            re.compile(language.get_pattern(key))


def test_country_files_load_with_every_default_key():
    assert get_country("us") in list_countries()
    assert all(country.values.keys() == get_country().values.keys() for country in list_countries())


def test_get_language_rejects_unsupported_code():
    with pytest.raises(InputError, match="is 'xx'; expected one of de, en"):
        get_language("xx")


def test_get_country_returns_defaults_for_country_without_file():
    assert get_country("AQ").code == "AQ"
    assert get_country("AQ").values == get_country().values


def test_getters_convert_strings_and_arrays():
    language = Language("xx", {"a.words": "b a", "a.phrases": ["st.", "st. john"], "a.groups": "road rd, lane ln"})
    assert language.get_list("a.words") == ("b", "a")
    assert language.get_synonyms("a.groups") == {"road": "road", "rd": "road", "lane": "lane", "ln": "lane"}
    assert re.match(language.get_alternation("a.phrases"), "st.\njohn")[0] == "st.\njohn"


def test_empty_values_match_nothing():
    language = Language("xx", {"a.empty": ""})
    assert not re.search(language.get_alternation("a.empty"), "text")
    assert not re.search(language.get_pattern("a.empty"), "text")
    assert language.get_synonyms("a.empty") == {}
