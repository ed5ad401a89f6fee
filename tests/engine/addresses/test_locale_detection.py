import pytest

from placelens.engine.addresses.locale_detection import detect_address_locale


@pytest.mark.parametrize(
    ("names", "country_code", "expected"),
    [
        (["Parkweg", "Am Markt", "Hauptstraße"], "", "de"),
        (["Parkweg", "Kerkstraat", "Molenlaan"], "", "nl"),
        (["Avenida Brasil", "Rua Nova"], "", "pt"),
        (["Rue Haute", "Avenue du Parc", "Main Street"], "CA", "fr"),
        (["Via Verde", "Via Del Mar", "Main Street", "Oak Avenue", "Via Bonita"], "US", "en"),
        (["Nørregade", "Strandvej"], "DK", "en"),
        ([], "MX", "es"),
    ],
)
def test_language_follows_street_types_and_country(names, country_code, expected):
    assert detect_address_locale(names, country_code)[:2] == (expected, country_code)
