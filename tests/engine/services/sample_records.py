"""Mentions, and the responses that each provider gives for them."""

from placelens.engine.core.records import Extent, Mention, Part, Place

KEY = "not+a+real+key"
DAYTON = Place("dayton", "Dayton", "town", 39.76, -84.19, "area", 9000, 0.9, "world")
OHIO = Extent(-85, 38, -80, 42)


def create_mention(kind, *parts, text=None):
    text = text or " ".join(part_text for _, part_text in parts)
    return Mention(
        0, len(text), text, [Part(label, 0, len(part_text), part_text) for label, part_text in parts], kind, 1, 0, 99
    )


def create_address(number="410", town="Dayton"):
    return create_mention("address", ("number", number), ("street", "Elm St"), ("area", town))


CORNER = create_mention("intersection", ("street", "Oak Avenue"), ("street", "3 Street"))
MILL = create_mention("venue", ("venue", "Old Mill"))
OAKWOOD = create_mention("area", ("area", "Oakwood"))


def create_osm_record(category="place", kind="house", name="", lat=39.75, lon=-84.2, **extra_fields):
    return {
        "osm_type": "way", "osm_id": 7, "class": category, "type": kind, "name": name, "display_name": name,
        "lat": str(lat), "lon": str(lon), "boundingbox": [str(side) for side in (lat, lat, lon, lon)],
        "address": {"house_number": "410", "road": "Elm Street", "city": "Dayton", "state": "Ohio"}, **extra_fields,
    }  # fmt: skip


def create_street_record(name, *points):
    return create_osm_record("highway", "residential", name, geojson={"type": "LineString", "coordinates": points})


def create_feature_collection(**properties):
    return {"features": [{"geometry": {"coordinates": [-84.2, 39.75]}, "properties": properties}]}


SQUARE = {"type": "Polygon", "coordinates": [[[-84.3, 39.7], [-84.1, 39.7], [-84.1, 39.8], [-84.3, 39.7]]]}
HOUSE = {"housenumber": "410", "street": "Elm Street"}
ADDRESS_RESPONSES = {
    "nominatim": [create_osm_record()],
    "photon": create_feature_collection(
        osm_type="W", osm_id=7, osm_key="building", osm_value="yes", city="Dayton", **HOUSE
    ),
    "pelias": create_feature_collection(
        gid="oa:7", layer="address", name="410 Elm Street", label="410 Elm", locality="Dayton", **HOUSE
    ),
    "google": {
        "places": [
            {
                "id": "abc",
                "displayName": {"text": "410 Elm St"},
                "formattedAddress": "410 Elm St, Dayton, OH",
                "addressComponents": [{"longText": "Dayton", "types": ["locality", "political"]}],
                "location": {"latitude": 39.75, "longitude": -84.2},
                "types": ["street_address"],
            }
        ]
    },
}
NO_MATCH = {"nominatim": [], "photon": {"features": []}, "pelias": {"features": []}, "google": {}}
