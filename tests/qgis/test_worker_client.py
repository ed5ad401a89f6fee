"""The life cycle of worker processes, and what a failed or cancelled job leaves."""

import os
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest
from qgis.core import QgsProcessingException

from placelens.bridge import worker_client
from placelens.bridge.worker_client import run_job, stop_workers
from placelens.engine.core.paths import RESOURCES_DIRECTORY

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="workers are found through /proc")

ROW_COUNT = 30_000

GEOCODE_OPTIONS = {"settings": {}, "tables": ["POINTS", "DOCUMENTS"]}


def list_worker_pids():
    children = [pid for task in Path("/proc/self/task").glob("*/children") for pid in task.read_text().split()]
    return [int(pid) for pid in children if b"engine.worker" in Path("/proc", pid, "cmdline").read_bytes()]


def call_on_progress(log, action):
    def on_progress(percent):
        if percent > 5:
            log.progressChanged.disconnect(on_progress)
            action()

    log.progressChanged.connect(on_progress)


def get_partial_file(error):
    return re.search(r"kept in: (\S+)", str(error.value))[1]


@pytest.fixture
def long_layer(create_table):
    return create_table(text=[f"Train {number} left Oslo on time." for number in range(ROW_COUNT)])


def test_killed_worker_retains_finished_rows(run_algorithm, log, long_layer, create_table, read_rows, tmp_path):
    previous_output = tmp_path / "points.gpkg"
    previous_output.write_bytes(b"last week's result")
    call_on_progress(log, lambda: os.kill(list_worker_pids()[0], signal.SIGKILL))
    with pytest.raises(
        QgsProcessingException, match=r"(?s)stopped unexpectedly.*Run the job again.*incomplete"
    ) as error:
        run_algorithm("maplayer", INPUT=long_layer, FIELDS=["text"], POINTS=str(previous_output))
    assert previous_output.read_bytes() == b"last week's result"
    assert 0 < len(read_rows(get_partial_file(error))) < ROW_COUNT
    assert list_worker_pids() == []
    assert run_algorithm("maplayer", INPUT=create_table(text=["Cardiff"]), FIELDS=["text"])["PLACED_COUNT"] == 1


def test_canceled_run_retains_finished_rows_and_stops_worker(run_algorithm, log, long_layer, read_rows):
    call_on_progress(log, log.cancel)
    with pytest.raises(QgsProcessingException, match="Cancelled") as error:
        run_algorithm("maplayer", INPUT=long_layer, FIELDS=["text"], POINTS="TEMPORARY_OUTPUT")
    assert 0 < len(read_rows(get_partial_file(error))) < ROW_COUNT
    assert list_worker_pids() == []


def test_idle_worker_is_reused_until_stopped(run_algorithm, create_table):
    run_algorithm("geocode", INPUT=create_table(text=["Oslo"]), FIELDS=["text"])
    idle_pids = list_worker_pids()
    run_algorithm("geocode", INPUT=create_table(text=["Lima"]), FIELDS=["text"])
    assert list_worker_pids() == idle_pids != []
    stop_workers()
    assert list_worker_pids() == []


def test_exited_idle_worker_is_replaced(run_algorithm, create_table):
    run_algorithm("geocode", INPUT=create_table(text=["Oslo"]), FIELDS=["text"])
    (idle_pid,) = list_worker_pids()
    os.kill(idle_pid, signal.SIGKILL)
    os.waitid(os.P_PID, idle_pid, os.WEXITED | os.WNOWAIT)
    assert run_algorithm("geocode", INPUT=create_table(text=["Lima"]), FIELDS=["text"])["PLACED_COUNT"] == 1


def test_concurrent_jobs_get_their_own_results(plugin):
    both_started, towns = threading.Barrier(2), {}

    def run_geocode_job(town):
        def generate_documents():
            both_started.wait(timeout=60)
            yield from ({"doc_id": str(number), "source": "text", "text": town} for number in range(2000))

        towns[town] = [
            row["town"]
            for row in run_job("geocode", GEOCODE_OPTIONS, generate_documents())
            if row.get("table") == "POINTS"
        ]

    threads = [threading.Thread(target=run_geocode_job, args=(town,)) for town in ("Oslo", "Nairobi")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert towns == {"Oslo": ["Oslo"] * 2000, "Nairobi": ["Nairobi"] * 2000}


def test_truncated_model_raises_and_writes_nothing(run_algorithm, create_table, tmp_path):
    model = shutil.copytree(RESOURCES_DIRECTORY / "model", tmp_path / "model")
    os.truncate(next(model.glob("*.onnx")), 1000)
    with pytest.raises(QgsProcessingException, match="is truncated or modified"):
        run_algorithm(
            "maplayer",
            INPUT=create_table(text=["Oslo"]),
            FIELDS=["text"],
            MODEL=str(model),
            POINTS=str(tmp_path / "p.gpkg"),
        )
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize("option", ["GAZETTEER", "POI_MODEL", "CORRECTIONS"])
def test_error_names_file_of_wrong_format(run_algorithm, create_table, tmp_path, option):
    invalid_file = tmp_path / "holiday.jpg"
    invalid_file.write_bytes(b"\xff\xd8\xff" + bytes(5000))
    with pytest.raises(QgsProcessingException, match=r"holiday\.jpg") as error:
        run_algorithm("maplayer", INPUT=create_table(text=["Oslo"]), FIELDS=["text"], **{option: str(invalid_file)})
    assert "unexpectedly" not in str(error.value)


def test_job_finalized_while_another_starts_does_not_deadlock(plugin, monkeypatch):
    stop_workers()
    abandoned_job = run_job("geocode", GEOCODE_OPTIONS, [])
    next(abandoned_job)
    create_worker = worker_client.Worker

    def finalize_job_and_create_worker(*arguments):
        # The garbage collector can do this at any allocation.
        abandoned_job.close()
        return create_worker(*arguments)

    monkeypatch.setattr(worker_client, "Worker", finalize_job_and_create_worker)
    rows = []
    thread = threading.Thread(target=lambda: rows.extend(run_job("geocode", GEOCODE_OPTIONS, [])), daemon=True)
    thread.start()
    thread.join(timeout=120)
    assert rows[-1]["table"] == "COUNTS"


def test_failed_write_stops_its_worker(run_algorithm, long_layer, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("placelens.algorithms.outputs.layer_writers.LayerWriter.add_row", fail)
    with pytest.raises(QgsProcessingException, match="No space left"):
        run_algorithm("maplayer", INPUT=long_layer, FIELDS=["text"], POINTS="memory:")
    assert list_worker_pids() == []


@pytest.mark.parametrize("load_models", [False, True])
def test_job_gets_the_worker_that_was_started_for_it(run_algorithm, create_table, load_models):
    stop_workers()
    worker_client.start_idle_worker("map_texts", load_models=load_models)
    assert run_algorithm("maplayer", INPUT=create_table(text=["Cardiff"]), FIELDS=["text"])["PLACED_COUNT"] == 1
    [pid] = list_worker_pids()
    worker_client.start_idle_worker("no_such_job")
    assert run_algorithm("maplayer", INPUT=create_table(text=["Oslo"]), FIELDS=["text"])["PLACED_COUNT"] == 1
    assert list_worker_pids() == [pid]
