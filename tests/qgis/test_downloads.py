import threading
import time
from pathlib import Path

import pytest
from qgis.core import QgsProcessingException

from placelens.bridge.worker_client import run_job
from placelens.engine.core.download_plan import DownloadPlan
from placelens.engine.core.gazetteer_info import read_gazetteer_info
from placelens.tests.download_server import serve_downloads


@pytest.fixture
def server():
    with serve_downloads() as server:
        server.extract_path = server.add_kansas_extract()
        server.add_geonames_files()
        yield server


@pytest.fixture
def download_region(run_algorithm, server, tmp_path):
    def download(name, **parameters):
        urls = {"INDEX_URL": server.index_url, "TIGER_URL": server.tiger_url}
        return run_algorithm("downloadregion", OUTPUT=str(tmp_path / f"{name}.gpkg"), **{**urls, **parameters})[
            "OUTPUT"
        ]

    return download


def test_downloaded_gazetteers_are_used_together(run_algorithm, log, create_table, read_rows, server, download_region):
    gazetteers = [
        download_region("salina", PLACE="Salina, Kansas"),
        download_region("wichita", EXTENT="-97.4,-97.3,37.6,37.8 [EPSG:4326]", TIGER_URL=""),
        run_algorithm("downloadplaces", COUNTRIES="ad", GEONAMES_URL=server.geonames_url)["OUTPUT"],
    ]
    assert "ODbL" in log.text
    assert "CC BY" in log.text
    assert [read_gazetteer_info(Path(path)).name.split(",")[0] for path in gazetteers] == [
        "Salina",
        "Wichita",
        "Places of Andorra",
    ]
    locations = create_table(text=["12 Mill Lane, Salina, KS", "7 Quay Road, Wichita", "Vilarrubell, Andorra"])
    results = run_algorithm("geocode", INPUT=locations, FIELDS=["text"], GAZETTEER=gazetteers, POINTS="memory:")
    assert [row["lon"] for row in read_rows(results["POINTS"])] == [-97.61, -97.335, 1.62]


def test_plan_job_result_is_a_download_plan(plugin, server):
    [result] = run_job("plan_region", {"place": "Salina, KS", "index_url": server.index_url, "tiger_url": ""})
    plan = DownloadPlan.from_json(result)
    assert (plan.extent.contains(38.84, -97.61), plan.format_size()) == (True, "1 kB")


def test_canceled_download_leaves_no_output(log, server, download_region, tmp_path):
    server.cutoffs[server.extract_path], server.stalls = 100, True

    def cancel_during_download():
        deadline = time.monotonic() + 60
        while not server.list_downloads(server.extract_path) and time.monotonic() < deadline:
            time.sleep(0.05)
        log.cancel()

    threading.Thread(target=cancel_during_download, daemon=True).start()
    with pytest.raises(QgsProcessingException, match=r"(?i)cancel"):
        download_region("salina", PLACE="Salina, Kansas")
    assert not any(tmp_path.iterdir())
