import pytest

from placelens.engine.core.corrections import get_portable_id


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,address\n1,9 Mill Lane", ["9 Mill Lane"]),
        ("from,to\nLeeds,York", ["Leeds", "York"]),
        (
            "headline,body,outlet\nFlood in Hull,The water rose.,The York Evening Press",
            ["The water rose.", "Flood in Hull"],
        ),
        ("id,Spot,text\n1,12 Mill Lane,A tree fell", ["A tree fell", "12 Mill Lane"]),
        ("text,email address,location_id\nLeeds,ana@example.org,ab12", ["Leeds"]),
        ("text,full_text\nRoads reopen in…,Roads reopen in Leeds", ["Roads reopen in Leeds"]),
        ("House Number,Street,City,State,ZIP\n12,Elm St,Dayton,OH,45402", ["12 Elm St, Dayton, OH 45402"]),
        ("PLZ,Ort,Straße,Nr\n52062,Aachen,Markt,12", ["Markt 12, 52062 Aachen"]),
        ("No,Street,Town\n1,Mill Lane,Leeds\n2,Quay Street,", ["Mill Lane, Leeds", "Quay Street"]),
        (
            'incident_address,city\n"9 York Road, Leeds",Leeds\n9 York Road,York',
            ["9 York Road, Leeds", "9 York Road, York"],
        ),
        (
            "pickup_street,pickup_city,dropoff_street,dropoff_city\nMill Lane,Leeds,Quay Street,York",
            ["Mill Lane, Leeds", "Quay Street, York"],
        ),
        ("from_street,to_street,town\nMill Lane,Quay Street,York", ["Mill Lane, York", "Quay Street, York"]),
        ('street,city,location\nMill Lane,York,"(53.9, -1.1)"', ["Mill Lane, York", "(53.9, -1.1)"]),
        ("text,user.description\nLeeds,I have lived in York for the whole of my long life", ["Leeds"]),
        ("home_city,city\nLeeds,York", ["Leeds", "York"]),
    ],
)
def test_every_column_of_prose_or_locations_is_read(read_texts, content, expected):
    assert read_texts("a.csv", content) == expected


def test_sentence_in_a_column_that_the_sample_found_empty_is_read(read_texts):
    sentence = "The bridge in Dayton is shut for repairs."
    assert read_texts("a.csv", "text,extra\n" + "Leeds,\n" * 1100 + f"York,{sentence}")[-2:] == ["York", sentence]


def test_main_text_has_no_column_suffix_and_carries_the_location(read_documents):
    text, location = read_documents("a.csv", "location,description\nLeeds,A tree is blocking both lanes")
    assert [get_portable_id(document.doc_id) for document in (text, location)] == ["a.csv:1", "a.csv:1:location"]
    assert text.attributes == {"title": None, "date": None, "location": "Leeds", "text_field": "description"}


def test_each_named_field_is_a_document(read_documents):
    documents = read_documents("a.csv", "From ,To,text\nLeeds,York,Hull", text_fields=["from", "TO"])
    assert [(document.text, get_portable_id(document.doc_id)) for document in documents] == [
        ("Leeds", "a.csv:1:From"),
        ("York", "a.csv:1:To"),
    ]


def test_table_without_text_is_reported_with_its_columns(read_document):
    assert "no column of text or locations" in read_document("a.csv", "x,y\n1,2").problems[0]
    assert "body. Name one of its columns in FIELDS: x, y" in read_document("a.csv", text_fields=["body"]).problems[0]
    assert read_document("a.csv", "id,text\n").problems == ["The file has no rows or text."]
