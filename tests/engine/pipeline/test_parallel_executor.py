"""Child processes give the results of one process, and never outlive their run."""

import io
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from placelens import api
from placelens.engine.core import protocol
from placelens.engine.core.corrections import Correction, Corrections, get_document_key
from placelens.engine.core.corrections_file import save_corrections
from placelens.engine.core.feedback import NULL_FEEDBACK
from placelens.engine.core.output_schema import COLUMNS
from placelens.engine.core.paths import PACKAGE_DIRECTORY
from placelens.engine.operations import mapping
from placelens.engine.operations.encoded_rows import generate_encoded_rows
from placelens.engine.output.rows import generate_result_rows
from placelens.engine.pipeline import batching, parallel_executor, sections
from placelens.engine.pipeline.child_processes import ChildPool
from placelens.engine.pipeline.pipeline import Pipeline

TIMEOUT_SECONDS = 120
LOCATIONS = ["Leeds, England", "", "48.8566, 2.3522", "Springfield, IL", "xyzzy", "Fire near Boulder, Colorado"] * 4
TEXTS = ["Storms hit Norway and Leeds.", "", "Nothing happened.", "Crews left Boulder, Colorado.\0"] * 6

UNGUARDED_SCRIPT = """
import itertools, sys
sys.path.append(sys.argv[1])
from engine.core.records import Document
from engine.core.settings import Settings
from engine.operations.mapping import geocode_documents
from engine.pipeline import batching, child_processes

def submit_batch(pool, batch, submit=child_processes.ChildPool.submit_batch):
    if future := submit(pool, batch):
        print(future.result()[0].primary_place.country, flush=True)
        sys.stdin.read()

with open(sys.argv[2], "a") as log:
    log.write("started ")
batching.BATCH_DOCUMENTS = 2
child_processes.ChildPool.submit_batch = submit_batch
for _ in geocode_documents(itertools.repeat(Document("1", "", "Oslo")), Settings(threads=2)):
    pass
"""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def list_children():
    return [
        child
        for child in psutil.Process().children(recursive=True)
        if child.status() != psutil.STATUS_ZOMBIE and ChildPool.__module__ in child.cmdline()
    ]


def create_documents(texts):
    # A lock cannot be pickled.
    return [api.Document(str(index), "", text, {"lock": threading.Lock()}) for index, text in enumerate(texts)]


@pytest.fixture
def futures(monkeypatch):
    """Make a short input reach one child, and collect the futures of the batches that it gets."""
    submitted = []
    start_children, submit_batch = ChildPool.start_children, ChildPool.submit_batch

    def start_and_wait(pool, child_count):
        start_children(pool, 1)
        wait_until(lambda: pool.has_failed or all(child.is_ready for child in pool._children))

    def submit_and_record(pool, batch):
        if future := submit_batch(pool, batch):
            submitted.append(future)
        return future

    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(ChildPool, "start_children", start_and_wait)
    monkeypatch.setattr(ChildPool, "submit_batch", submit_and_record)
    return submitted


def test_geocoding_equals_one_process(futures):
    documents = create_documents(LOCATIONS)
    expected = list(api.geocode(documents, api.Settings(threads=1)))
    assert not futures
    assert list(api.geocode(documents, api.Settings(threads=2))) == expected
    assert futures[0].result()
    assert not list_children()


def test_mapping_equals_one_process_with_sections_and_corrections(futures, monkeypatch, tmp_path):
    monkeypatch.setattr(sections, "SECTION_CHARACTERS", 200)
    monkeypatch.setattr(sections, "MAX_UNSPLIT_CHARACTERS", 400)
    documents = create_documents([*TEXTS, "Storms hit Norway on Monday.\n\n" * 30, *TEXTS])
    settings = api.Settings(threads=3, corrections=tmp_path / "corrections.json")
    [[mention, *_]] = api.extract(TEXTS[:1])
    corrections = {get_document_key(item): [Correction.from_mention(mention, "marked")] for item in documents[:24:4]}
    save_corrections(Corrections(corrections), settings.corrections)
    expected = list(mapping.map_sections(documents, replace(settings, threads=1)))
    assert any(mapped.is_continued for mapped in expected)
    assert list(mapping.map_sections(documents, settings)) == expected
    assert futures[0].result()
    assert any(mapped.corrected_count for future in futures for mapped in future.result() or ())


def test_extraction_equals_one_process(futures):
    expected = list(api.extract(TEXTS, api.Settings(threads=1)))
    assert any(expected)
    assert list(api.extract(TEXTS, api.Settings(threads=3))) == expected
    assert futures[0].result()


def test_span_resolution_equals_one_process(futures):
    spans = [
        [(mention.start, mention.end) for mention in mentions]
        for mentions in api.extract(TEXTS, api.Settings(threads=1))
    ]
    documents = create_documents(TEXTS)
    expected = list(api.resolve_spans(documents, spans, api.Settings(threads=1)))
    assert expected[0].primary_place
    assert list(api.resolve_spans(documents, spans, api.Settings(threads=2))) == expected
    assert futures[0].result()


def test_rows_encoded_by_children_equal_those_of_one_process(futures):
    documents = [api.Document(str(index), "", text, {"number": index}) for index, text in enumerate(TEXTS)]
    expected = list(generate_result_rows(api.map_texts(documents, api.Settings(threads=1)), print))
    assert any(row["table"] == "POLYGONS" and row["documents"] == 6 for row in expected)
    stream = io.BytesIO()
    items = generate_encoded_rows(
        Pipeline.map_sections, documents, api.Settings(threads=2), NULL_FEEDBACK, list(COLUMNS)
    )
    for chunk in protocol.chunk_items(items):
        protocol.send_message(stream, "results", chunk)
    assert [row for line in stream.getvalue().splitlines() for row in protocol.parse_message(line)[1]] == expected
    assert futures[0].result()


def test_batches_of_a_killed_child_run_in_the_parent(futures, caplog, monkeypatch):
    documents = create_documents(LOCATIONS)
    start_children = ChildPool.start_children

    def start_and_suspend(pool, child_count):
        start_children(pool, child_count)
        # A suspended child accepts a batch and cannot finish it.
        for child in () if futures else list_children():
            child.suspend()

    def generate_documents():
        for document in documents:
            for child in list_children() if futures else ():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            yield document

    monkeypatch.setattr(ChildPool, "start_children", start_and_suspend)

    expected = list(api.geocode(documents, api.Settings(threads=1)))
    with caplog.at_level("INFO"):
        assert list(api.geocode(generate_documents(), api.Settings(threads=2))) == expected
    assert futures[0].result() is None
    assert "child process failed" in caplog.text


def test_closing_the_results_stops_the_children(futures):
    results = mapping.geocode_documents(create_documents(LOCATIONS), api.Settings(threads=2))
    while not futures:
        next(results)
    assert list_children()
    results.close()
    assert not list_children()


def test_small_job_starts_no_child():
    for _ in api.geocode(LOCATIONS, api.Settings(threads=4)):
        assert not list_children()


def test_service_runs_in_one_process():
    settings = api.Settings(threads=4)
    assert parallel_executor.count_children(settings) == 3
    assert parallel_executor.count_children(replace(settings, service={"id": "x"})) == 0


def test_top_level_engine_runs_an_unguarded_script_once_and_children_exit_with_it(tmp_path):
    script, log = tmp_path / "script.py", tmp_path / "log.txt"
    script.write_text(UNGUARDED_SCRIPT)
    command = [sys.executable, script, PACKAGE_DIRECTORY, log]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        try:
            assert parent.stdout.readline() == "Norway\n"
            children = parent.children(recursive=True)
        finally:
            parent.kill()
    assert children
    assert log.read_text() == "started "
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
