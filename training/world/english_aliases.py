"""English place names and aliases that the source data lacks. Written for this project."""

COUNTRY_NAMES = {"NL": "Netherlands", "PS": "Palestine", "VA": "Vatican City"}
COUNTRY_ALIASES = {
    "AE": ["UAE", "Emirates"],
    "BA": ["Bosnia", "Bosnia-Herzegovina"],
    "CD": ["Congo", "DRC", "DR Congo", "Democratic Republic of Congo", "Congo-Kinshasa", "Zaire"],
    "CG": ["Congo", "Republic of Congo", "Congo-Brazzaville"],
    "CI": ["Côte d'Ivoire"],
    "CV": ["Cape Verde"],
    "GB": ["UK", "Britain", "Great Britain"],
    "HK": ["Hong Kong SAR", "Hong Kong SAR, China", "China, Hong Kong SAR"],
    "KP": ["DPRK"],
    "LA": ["Lao PDR"],
    "MO": ["Macau", "Macao SAR", "Macao SAR, China", "China, Macao SAR"],
    "KR": ["Korea"],
    "MK": ["Macedonia"],
    "MM": ["Burma"],
    "NL": ["Holland"],
    "PS": ["Palestinian Territories"],
    "SA": ["Saudi"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "TR": ["Türkiye"],
    "TW": ["Taiwan, China", "Republic of China", "Chinese Taipei"],
    "US": ["US", "USA", "America"],
    "VA": ["Holy See"],
    "VE": ["Venezuela, RB"],
    "VI": ["Virgin Islands"],
}
# By the name in Natural Earth.
PROVINCE_NAMES = {
    "Andalucía": "Andalusia", "Aragón": "Aragon", "Bretagne": "Brittany", "Canary Is.": "Canary Islands",
    "Castilla y León": "Castile and León", "Cataluña": "Catalonia", "Corse": "Corsica", "Foral de Navarra": "Navarre",
    "Guyane française": "French Guiana", "Islas Baleares": "Balearic Islands", "Lombardia": "Lombardy",
    "Normandie": "Normandy", "País Vasco": "Basque Country", "Piemonte": "Piedmont", "Sardegna": "Sardinia",
    "Toscana": "Tuscany", "Valenciana": "Valencian Community",
}  # fmt: skip
PROVINCE_ALIASES = {"Jammu and Kashmir": ["Kashmir"], "Autonomous Republic of Crimea": ["Crimea"]}
PROVINCE_CODES = {
    "California": ["Cal"], "Kansas": ["Kan"], "Nebraska": ["Neb"], "Oregon": ["Oreg"], "Wisconsin": ["Wisc"],
    "Pennsylvania": ["Penn", "Penna"], "West Virginia": ["WVa", "W Virginia"], "North Dakota": ["N Dak"],
    "South Dakota": ["S Dak"], "New Mexico": ["N Mex"],
}  # fmt: skip
# By GeoNames identifier.
TOWN_NAMES = {5128581: "New York", 5110266: "Bronx", 2886242: "Cologne"}
NEW_YORK_BOROUGHS = {5110266, 5110302, 5125771, 5133273, 5139568}
TOWN_ALIASES = {5368361: ["LA"], 5506956: ["Vegas"], 4544349: ["OKC"], 4140963: ["DC"]}

# Regions by their members: US states and Canadian provinces by name, countries by ISO code, counties by FIPS code.
PROVINCES_BY_REGION = {
    "New England": "Connecticut|Maine|Massachusetts|New Hampshire|Rhode Island|Vermont",
    "Midwest": "Illinois|Indiana|Iowa|Kansas|Michigan|Minnesota|Missouri|Nebraska|North Dakota|Ohio|South Dakota"
    "|Wisconsin",
    "Pacific Northwest": "Idaho|Oregon|Washington",
    "Deep South": "Alabama|Georgia|Louisiana|Mississippi|South Carolina",
    "Mid-Atlantic": "Delaware|Maryland|New Jersey|New York|Pennsylvania|Virginia",
    "East Coast|Eastern Seaboard": "Connecticut|Delaware|Georgia|Maryland|Massachusetts|New Jersey|New York"
    "|North Carolina|South Carolina|Virginia",
    "West Coast": "California|Oregon|Washington",
    "Carolinas": "North Carolina|South Carolina",
    "Dakotas": "North Dakota|South Dakota",
    "Maritimes": "New Brunswick|Nova Scotia|Prince Edward Island",
}
COUNTIES_BY_REGION = {
    "San Francisco Bay Area|Bay Area": "06001 06013 06041 06055 06075 06081 06085 06095 06097",
    "Silicon Valley": "06081 06085",
    "Southern California|SoCal": "06025 06029 06037 06059 06065 06071 06073 06079 06083 06111",
    "Inland Empire": "06065 06071",
    "South Florida": "12011 12086 12099",
    "Twin Cities|Minneapolis-St. Paul": "27053 27123",
    "Dallas-Fort Worth|Metroplex": "48085 48113 48121 48439",
    "Cape Cod": "25001",
}
COUNTRIES_BY_REGION = {
    "Middle East|Mideast": "AE BH EG IL IQ IR JO KW LB OM PS QA SA SY TR YE",
    "Scandinavia": "DK NO SE",
    "Balkans": "AL BA BG GR HR ME MK RS XK",
    "Baltic States|Baltics": "EE LT LV",
    "Western Europe": "AT BE CH DE FR LU NL",
    "Southern Europe": "ES GR IT MT PT",
    "Northern Europe": "DK EE FI LT LV NO SE",
    "Central Europe": "AT CZ DE HU PL SI SK",
    "Eastern Europe": "BG BY CZ HU MD PL RO SK UA",
    "Central America": "BZ CR GT HN NI PA SV",
    "Latin America": "AR BO BR CL CO CR EC GT HN MX NI PA PE PY SV UY VE",
    "Caribbean": "BB BS CU DO HT JM PR TT",
    "North Africa": "DZ EG LY MA TN",
    "West Africa": "BF BJ CI GH GM GN GW LR ML MR NE NG SL SN TG",
    "East Africa": "BI ET KE RW SO SS TZ UG",
    "Southern Africa": "BW LS MZ NA SZ ZA ZW",
    "Horn of Africa": "DJ ER ET SO",
    "Central Asia": "KG KZ TJ TM UZ",
    "South Asia": "BD BT IN LK NP PK",
    "East Asia": "CN JP KP KR MN TW",
    "Southeast Asia|South East Asia": "BN ID KH LA MM MY PH SG TH VN",
    "Korean Peninsula": "KP KR",
}
