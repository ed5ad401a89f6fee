import random
from datetime import datetime, timedelta

import pytest

from placelens.engine.reading.dates import parse_iso_date

ENGLISH = "The road was closed for the whole day after a water main broke near the school."
GERMAN = "Die Straße war nach einem Rohrbruch in der Nähe der Schule den ganzen Tag gesperrt."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("45352", "2024-03-01"),
        ("20240301", "2024-03-01"),
        (1709285400, "2024-03-01T09:30:00+00:00"),
        ("2024-03-01T09:30:00Z", "2024-03-01T09:30:00+00:00"),
        ("Fri Mar 01 09:30:00 +0000 2024", "2024-03-01T09:30:00+00:00"),
        ("Freitag, 1. März 2024 um 14:30 Uhr", "2024-03-01T14:30:00"),
        ("1er août 2024 à 9h05", "2024-08-01T09:05:00"),
        ("1 de marzo de 2024", "2024-03-01"),
        ("1º de março de 2024", "2024-03-01"),
        ("1 maggio 2024", "2024-05-01"),
        ("1 mrt. 2024", "2024-03-01"),
        ("Mon 01/02/2024", None),
        ("31 februari 2024", None),
        ("March 2024", None),
        ("7", None),
        ("soon", None),
    ],
)
def test_parse_iso_date(text, expected):
    assert parse_iso_date(text) == expected


@pytest.mark.parametrize(
    ("date_format", "expected_offset"),
    [
        ("%m/%d/%Y %I:%M:%S %p", ""),
        ("%I:%M:%S%p, %d %B %Y", ""),
        ("%m/%d/%y %H:%M:%S.000", ""),
        ("%a %b %d %H:%M:%S +0000 %Y", "+00:00"),
        ("%a, %d %b %Y %H:%M:%S -05:30", "-05:30"),
    ],
)
def test_timestamp_round_trips_at_every_hour(date_format, expected_offset):
    generator = random.Random(0)
    for hour in range(48):
        moment = datetime(2024, 2, 28) + timedelta(hours=hour, seconds=generator.randrange(1, 3600))
        assert parse_iso_date(moment.strftime(date_format), False) == moment.isoformat() + expected_offset


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("a.txt", "Burst main\nMonday, March 4th, 2024\n", "2024-03-04"),
        ("a.txt", "By the city desk | Published 4 March 2024, 2:30 p.m. GMT\n", "2024-03-04T14:30:00"),
        ("a.txt", "LEEDS, March 4, 2024 — ", "2024-03-04"),
        ("a.txt", "Date: 25/03/2024\n", "2024-03-25"),
        ("2023-01-02 main.txt", "4 March 2024\n", "2024-03-04"),
        ("main_20240304.txt", "", "2024-03-04"),
        ("minutes 4-mar-2024.txt", "", "2024-03-04"),
        ("a.txt", "On 11 September 2001, the towers fell.\n", None),
        ("a.txt", "It was built on 4 March 1924.\nDate of birth: 3 May 1970\n", None),
        ("case 920240304.txt", "", None),
    ],
)
def test_article_date_comes_from_a_dateline_or_the_file_name(read_document, name, head, expected):
    document = read_document(name, head + ENGLISH)
    assert (document.attributes["date"], document.problems) == (expected, [])


def test_article_day_order_follows_the_language_or_is_reported(read_document):
    assert read_document("a.txt", f"Aachen, 01.02.2024\n{GERMAN}").attributes["date"] == "2024-02-01"
    assert read_document("a.txt", "01/02/2024\nLyon", language="fr").attributes["date"] == "2024-02-01"
    document = read_document("a.txt", f"01/02/2024\n{ENGLISH}")
    assert document.attributes["date"] is None
    assert "01/02/2024 may have the day or the month first" in document.problems[0]


@pytest.mark.parametrize(
    ("last_date", "text", "expected"),
    [
        ("25/02/2024", ENGLISH, "2024-02-01"),
        ("02/25/2024", GERMAN, "2024-01-02"),
        ("03/02/2024", GERMAN, "2024-02-01"),
        ("03/02/2024", ENGLISH, None),
    ],
)
def test_column_day_order_follows_its_values_then_the_language(read_documents, last_date, text, expected):
    documents = read_documents("a.csv", "date,text\n" + f"01/02/2024,{text}\n" * 1200 + f"{last_date},{text}")
    assert documents[0].attributes["date"] == expected
    assert sum(len(document.problems) for document in documents) == (expected is None)


def test_named_date_column_overrules_the_obvious_one(read_documents):
    table = "date,closed,text\n2024-03-01,2024-04-05,Leeds\n2024-03-02,spring,York"
    first, second = read_documents("a.csv", table, date_field="Closed")
    assert (first.attributes["date"], first.attributes["date_text"]) == ("2024-04-05", "2024-03-01")
    assert second.attributes["date"] is None
    assert '"spring" is not a complete date' in second.problems[0]
