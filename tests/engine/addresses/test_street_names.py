import pytest

from placelens.engine.addresses.address_locale import AddressLocale
from placelens.engine.addresses.street_names import parse_street


@pytest.mark.parametrize(
    "spellings",
    [
        ("North Fifth Street", "N. 5th St.", "N 05TH ST", "n 5 st"),
        ("One Hundred and Twenty-First Avenue", "121st Av"),
        ("St. Mary's Road", "SAINT MARYS RD"),
        ("Dr. Martin Luther King, Jr. Blvd", "Martin Luther King Boulevard"),
        ("Mt Airy Ave N.W.", "Mount Airy Avenue Northwest"),
        ("Interstate 95", "I-95", "I95", "I- 95 northbound"),
        ("U.S. Route 1", "US Hwy 1", "US 1"),
        ("State Route 611", "PA-611", "SR 611", "State Hwy 611"),
        ("Avenue B", "B Ave"),
        ("Côte Road", "Cote Rd"),
        ("Nørregade", "Norregade"),
    ],
)
def test_spelling_variants_have_one_identity(spellings):
    assert len({parse_street(spelling).identity for spelling in spellings}) == 1


def test_different_streets_have_different_identities():
    names = [
        "South St",
        "S St",
        "S South St",
        "Avenue S",
        "N 5th St",
        "S 5th St",
        "5th Ave",
        "I-5",
        "US 5",
        "A5",
        "La Salle St",
    ]
    assert len({parse_street(name).identity for name in names}) == len(names)


def test_normalizer_version_1_keeps_undecomposed_letters():
    assert parse_street("Nørregade", AddressLocale(normalizer_version=1)).key == "nørregade"


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("de", ("Mühlenstraße", "Muehlenstr.", "Mühlen Strasse", "MÜHLEN-STR")),
        ("es", ("Avenida del General Pérez", "Avda. Gral. Perez", "AV GENERAL PERES")),
        ("fr", ("Rue de l'Église Saint-Roch", "R DE L EGLISE ST ROCH")),
        ("it", ("Piazza Venti Settembre", "P.zza XX Settembre", "piazza 20 settembre")),
        ("nl", ("Eerste Burgemeester Dijkstraat", "1e Burg. Dykstr.")),
        ("pt", ("Rua Vinte e Quatro de Outubro", "R VINTE QUATRO DE OUTUBRO", "R. 24 de Outubro")),
        ("pt", ("Avenida Doutor Thomaz de Mello", "AV DR TOMAS MELO")),
    ],
)
def test_spelling_variants_have_one_identity_in_their_language(code, spellings):
    names = {parse_street(spelling, AddressLocale(code)) for spelling in spellings}
    assert len({name.identity for name in names}) == 1
    assert all(name.type for name in names)
