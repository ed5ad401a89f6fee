"""Field names as their publishers spell them, with invented values."""

import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.layers.field_detection import detect_fields, format_field_mapping, parse_field_mapping

VALUES = {
    "full": ["N Mill St", "Quay Rd", "W 5th Ave", "Elm St", "Orchard Ln"],
    "cross": ["Pond St", "Kiln Rd", "Ash Ave", "Birch St", "Fen Ln"],
    "base": ["MILL", "QUAY", "5TH", "ELM", "ORCHARD"],
    "typed": ["MILL ST", "QUAY RD", "5TH AVE", "ELM ST", "ORCHARD LN"],
    "type": ["ST", "RD", "AVE", "ST", "LN"],
    "long_type": ["Street", "Road", "Avenue", "Street", "Lane"],
    "pre": ["N", "", "W", "", ""],
    "post": ["", "NW", "", "", ""],
    "n": ["100", "2", "301", "0", "44"],
    "hyphen": ["89-00", "89-41", "221-01", "", "90-02"],
    "id": ["420708", "420709", "761808", "540630", "540631"],
    "town": ["Millbrook", "Millbrook", "Quayside", "Millbrook", "Millbrook"],
    "zip": ["19104", "19104", "19139", "19104", "19104"],
    "zips": ["19104", "19105", "19139", "19140", "19141"],
    "blank": [""] * 5,
    "flag": ["N", "Y", "N", "Y", "Y"],
    "no": ["N"] * 5,
    "oneway": ["F", "T", "B", "B", "B"],
    "address": ["12 Mill St", "400 Quay Rd", "9 W 5th Ave", "1 Elm St", "77 Orchard Ln"],
    "venue": ["Mill School", "Quay Library", "Elm Park", "Fen Hospital", "Kiln Museum"],
    "area": ["Old Town", "Quayside", "The Fens", "Northfield", "Kiln End"],
    "category": ["school", "library", "park", "hospital", "school"],
    "mtfcc": ["S1400", "S1200", "H3010", "S1400", "S1400"],
    "deg": ["40.01", "40.02", "40.03", "40.04", "40.05"],
    "es_type": ["CALLE", "CALLE", "AVENIDA", "CALLE", "PASEO"],
    "de_street": ["Mühlenweg", "Am Markt", "Kantstraße", "Parkweg", "Lindenallee"],
    "de_address": ["Mühlenweg 12", "Hauptstr. 3a", "Kantstraße 9", "Parkweg 1", "Lindenallee 77"],
    "letter": ["A", "", "", "B", ""],
}
RANGES = "left_from={}; left_to={}; right_from={}; right_to={}"


def detect_mapping(role, fields):
    columns = {name: VALUES[kind] for name, _, kind in (field.rpartition(":") for field in fields.split())}
    return format_field_mapping(detect_fields(role, columns))


@pytest.mark.parametrize(
    "names",
    [
        "LFROMADD LTOADD RFROMADD RTOADD", "LFROMHN LTOHN RFROMHN RTOHN", "L_F_ADD L_T_ADD R_F_ADD R_T_ADD",
        "l_low_hn l_high_hn r_low_hn r_high_hn", "lf_fadd lf_toadd rt_fadd rt_toadd",
        "FromAddr_L ToAddr_L FromAddr_R ToAddr_R", "FROMLEFT TOLEFT FROMRIGHT TORIGHT", "ADLF ADLT ADRF ADRT",
        "L_ADRS_FROM L_ADRS_TO R_ADRS_FROM R_ADRS_TO", "LO_NUM_L HI_NUM_L LO_NUM_R HI_NUM_R",
        "L_HNUMF L_HNUML R_HNUMF R_HNUML", "AFL_VAL ATL_VAL AFR_VAL ATR_VAL", "LEFTADD1 LEFTADD2 RGTADD1 RGTADD2",
        "FRADDL TOADDL FRADDR TOADDR", "LEFT_FROM_ADDRESS LEFT_TO_ADDRESS RIGHT_FROM_ADDRESS RIGHT_TO_ADDRESS",
        "LEFT_FROM_ LEFT_TO_AD RIGHT_FROM RIGHT_TO_A", "ADDR_LF ADDR_LT ADDR_RF ADDR_RT",
        "LLo_Hyphen LHi_Hyphen RLo_Hyphen RHi_Hyphen",
        "FROMLEFTTH TOLEFTTHEO FROMRIGHTT TORIGHTTHE", "L_ADD_FROM L_ADD_TO R_ADD_FROM R_ADD_TO",
        "LEFTLOW LEFTHIGH RIGHTLOW RIGHTHIGH",
    ],
)  # fmt: skip
def test_range_fields_are_detected_in_any_order(names):
    for order in (names.split(), names.split()[::-1]):
        fields = "FNODE:id TNODE:id TFIDL:id F_ZLEV:n LENGTH:n NAME:full " + " ".join(f"{name}:n" for name in order)
        assert detect_mapping("streets", fields) == "name=NAME; " + RANGES.format(*names.split())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("TLID:id MTFCC:mtfcc FULLNAME:full ZIPL:zip ZIPR:zip HYDROFLG:no", "name=FULLNAME; postcode=ZIPL; kind=MTFCC"),
        ("ROADFLG:flag RAILFLG:no FULLNAME:full OFFSETL:no OFFSETR:no", "name=FULLNAME"),
        (
            "PRE_DIR:pre STREET_NAM:base STREET_TYP:type SUF_DIR:post F_CROSS:cross T_CROSS:cross EWNS_DIR:pre "
            "DIR_TRAVEL:oneway",
            "name=PRE_DIR+STREET_NAM+STREET_TYP+SUF_DIR",
        ),
        ("f_st:cross t_st:cross street:base st_type:type streetname:typed", "name=streetname"),
        (
            "St_PreDir:pre St_PreTyp:blank St_Name:base St_PosTyp:long_type St_PosDir:post IncMuni_L:town "
            "PostCode_L:zip",
            "name=St_PreDir+St_PreTyp+St_Name+St_PosTyp+St_PosDir; town=IncMuni_L; postcode=PostCode_L",
        ),
        ("TDIR:pre STNAME:base STSFX:type SFXDIR:post ZIP_L:zip", "name=TDIR+STNAME+STSFX+SFXDIR; postcode=ZIP_L"),
        ("PREFIX:pre STREETNAME:typed ONEWAY:no", "name=PREFIX+STREETNAME"),
        ("NAME:base TYPE:type DIR:post CSDNAME_L:town", "name=NAME+TYPE+DIR; town=CSDNAME_L"),
        ("LINEAR_NAME_ID:id LINEAR_NAME_FULL:full LINEAR_NAME:base", "name=LINEAR_NAME_FULL"),
        ("full_stree:full st_label:full st_name:full", "name=full_stree"),
        ("osm_id:id fclass:category name:full ref:blank oneway:oneway", "name=name; alias=ref"),
        ("roadNumber:blank name1:full name2:blank", "name=name1; alias=roadNumber+name2"),
        ("OBJ:id FROM_ST:cross DESCR:full", "name=DESCR"),
        ("FULL_NAME:blank ST_NAME:base ST_TYPE:type", "name=ST_NAME+ST_TYPE"),
        (
            "Street:full FROM_ADDR:n TO_ADDR:n",
            "name=Street; " + RANGES.format("FROM_ADDR", "TO_ADDR", "FROM_ADDR", "TO_ADDR"),
        ),
        ("Street:full FROM:cross TO:cross", "name=Street"),
    ],
)
def test_street_name_fields_are_detected(fields, expected):
    assert detect_mapping("streets", fields) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            "LON:deg LAT:deg NUMBER:n STREET:full UNIT:letter CITY:town DISTRICT:blank POSTCODE:zip ID:id",
            "number=NUMBER; street=STREET; town=CITY; postcode=POSTCODE; lat=LAT; lon=LON",
        ),
        (
            "AddNum_Pre:blank Add_Number:n AddNum_Suf:letter St_PreDir:pre St_Name:base St_PosTyp:long_type "
            "Post_Code:zip",
            "number=Add_Number+AddNum_Suf; street=St_PreDir+St_Name+St_PosTyp; postcode=Post_Code",
        ),
        ("name:venue addr:housenumber:n addr:street:full", "number=addr:housenumber; street=addr:street"),
        ("H_NO:hyphen FULL_STREE:full ZIPCODE:zip", "number=H_NO; street=FULL_STREE; postcode=ZIPCODE"),
        ("OBJECTID:id FULLADDR:address", "address=FULLADDR"),
        ("PIN:id LOCN:address", "address=LOCN"),
        ("ADDRESS:address HOUSENUM:n STNAME:base STTYPE:type", "number=HOUSENUM; street=STNAME+STTYPE"),
    ],
)
def test_address_fields_are_detected(fields, expected):
    assert detect_mapping("addresses", fields) == expected


@pytest.mark.parametrize(
    ("role", "fields", "expected"),
    [
        (
            "venues",
            "FACNAME:venue FACTYPE:category ADDRESS:address CITY:town",
            "name=FACNAME; type=FACTYPE; address=ADDRESS; town=CITY",
        ),
        ("venues", "DISTRICT_NAME:town SCHOOL_NAM:venue STREET_NAME:full", "name=SCHOOL_NAM"),
        ("venues", "PARK:venue ACRES:n WARD:town", "name=PARK"),
        ("venues", "osm_id:id fclass:category name:venue alt_name:blank", "name=name; alias=alt_name; type=fclass"),
        ("areas", "GEOID:id NAME:area STATEFP:n", "name=NAME"),
        ("areas", "name:area city:town county:town regionid:id", "name=name; town=city"),
        ("areas", "BoroName:town NTAName:area", "name=NTAName"),
        ("areas", "community:area area_numbe:n", "name=community"),
        ("areas", "ZCTA5CE20:zip ALAND20:id", "name=ZCTA5CE20"),
        ("areas", "ZIP_CODE:zips PO_NAME:town", "name=ZIP_CODE"),
        ("areas", "WARD:n", "name=WARD"),
        ("areas", "LAD23CD:id LAD23NM:area", "name=LAD23NM"),
        (
            "places",
            "Name:venue Aliases:area Latitude:deg Longitude:deg",
            "name=Name; alias=Aliases; lat=Latitude; lon=Longitude",
        ),
        ("aliases", "alias:cross name:full", "alias=alias; name=name"),
        ("aliases", "OLD_NAME:cross NEW_NAME:full", "alias=OLD_NAME; name=NEW_NAME"),
        ("aliases", "SEG_ID:id ALIAS_NAME:base ALIAS_TYPE:type", "alias=ALIAS_NAME+ALIAS_TYPE"),
    ],
)
def test_venue_area_place_and_alias_fields_are_detected(role, fields, expected):
    assert detect_mapping(role, fields) == expected


def test_formatted_mapping_parses_to_itself():
    mapping = {"name": ["PRE_DIR", "ST_NAME"], "left_from": ["L F ADD"]}
    assert parse_field_mapping("streets", format_field_mapping(mapping)) == mapping
    assert parse_field_mapping("streets", "Name = A, alias=") == {"name": ["A"], "alias": []}


@pytest.mark.parametrize("text", ["FULLNAME", "title=FULLNAME"])
def test_malformed_mapping_error_lists_roles(text):
    with pytest.raises(InputError, match="left_from"):
        parse_field_mapping("streets", text)


@pytest.mark.parametrize("yes_count", [0, 1, 30])
def test_yes_no_flag_is_not_a_direction(yes_count):
    columns = {"FULLNAME": VALUES["typed"] * 20, "RAILFLG": ["Y"] * yes_count + ["N"] * (100 - yes_count)}
    assert detect_fields("streets", columns) == {"name": ["FULLNAME"]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("Straße:de_street Hausnummer:n PLZ:zip", ["street=Straße", "number=Hausnummer", "postcode=PLZ"]),
        ("tipo_vial:es_type nombre_via:base numero:n", ["street=tipo_vial+nombre_via", "number=numero"]),
        ("Anschrift:de_address", ["address=Anschrift"]),
    ],
)
def test_address_fields_are_detected_in_other_languages(fields, expected):
    assert set(expected) <= set(detect_mapping("addresses", fields).split("; "))
