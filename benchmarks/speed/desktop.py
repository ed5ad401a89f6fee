"""Run by `qgis --code`: drives the dock through a list of steps, and writes one JSON line of durations for each.

A step is {"paragraphs": texts}, {"files": directory}, {"layer": CSV, "algorithm": name} or {"algorithm": name,
"parameters": values}. Its `gazetteer` is added to the dock's library first.
"""

from __future__ import annotations

import json
import os
import statistics
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis import utils
from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QEventLoop, QTimer

POLL_INTERVAL_MS = 10
PAUSE_SECONDS = 0.5
START_DELAY_MS = 2000


def wait_until(condition: Callable[[], bool]) -> float:
    """Run the event loop until `condition` holds. Return the longest interval in which it was blocked."""
    loop, timer, poll_times = QEventLoop(), QTimer(), [time.perf_counter()]

    def poll_condition() -> None:
        poll_times.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(poll_condition)
    timer.start(POLL_INTERVAL_MS)
    loop.exec()
    return max(later - earlier for earlier, later in zip(poll_times, poll_times[1:]))  # noqa: B905, RUF007


def time_run(dock: Any, start: Callable[[Callable[[object], None]], object]) -> dict[str, float]:
    """Measure from `start` until it calls its argument, or until the layers are on the map."""
    panel, end_times = dock.run_panel, []

    def record_end(_: object) -> None:
        end_times.append(time.perf_counter())

    panel.layers_added.connect(record_end)
    start_time = time.perf_counter()
    start(record_end)
    freeze_seconds = wait_until(lambda: not panel.is_running)
    panel.layers_added.disconnect(record_end)
    if not end_times:
        raise RuntimeError(f"The run failed: {dock.message_bar.label.text()}")
    pause_end_time = time.perf_counter() + PAUSE_SECONDS
    wait_until(lambda: time.perf_counter() > pause_end_time and not dock.controller.is_busy)
    return {"seconds": end_times[0] - start_time, "freeze_seconds": freeze_seconds}


def time_pasted_text(dock: Any, text: str) -> float:
    panel = dock.run_panel
    panel.select_page(panel.text_page)
    panel.text_page.setPlainText(text)
    return time_run(dock, lambda _: panel.run_button.click())["seconds"]


def restart_worker() -> None:
    """A worker that has seen an earlier step's input has its names cached. The new one has its models loaded."""
    from placelens.bridge.worker_client import run_job, stop_workers

    stop_workers()
    list(run_job("self_check", {}))


def time_step(dock: Any, step: dict[str, Any]) -> dict[str, float]:
    panel = dock.run_panel
    if "paragraphs" in step:
        cold_seconds, *warm_seconds = (time_pasted_text(dock, text) for text in step["paragraphs"])
        return {"seconds": statistics.median(warm_seconds), "cold_seconds": cold_seconds}
    QgsProject.instance().clear()
    restart_worker()
    if "gazetteer" in step:
        panel.library.add_gazetteer(Path(step["gazetteer"]))
    if "parameters" in step:
        return time_run(dock, lambda on_end: panel.run_algorithm(step["algorithm"], step["parameters"], "", on_end))
    if "files" in step:
        panel.select_page(panel.files_page)
        panel.files_page.list.clear()
        panel.files_page.add_paths([Path(step["files"])])
    else:
        page = panel.layer_page
        panel.select_page(page)
        page.layer_box.setLayer(QgsProject.instance().addMapLayer(QgsVectorLayer(step["layer"], "input", "ogr")))
        page.mode_box.setCurrentIndex(page.mode_box.findData(step["algorithm"]))
        page.fields_box.setCheckedItems(["text"])
    return time_run(dock, lambda _: panel.run_button.click())


def run_steps(steps: list[dict[str, Any]], result_path: Path) -> None:
    start_time = time.perf_counter()
    utils.loadPlugin("placelens")
    utils.startPlugin("placelens")
    load_seconds = time.perf_counter() - start_time
    integration = utils.plugins["placelens"].integration
    integration.action.trigger()
    with result_path.open("w", buffering=1) as file:
        for step in steps:
            print(json.dumps({**time_step(integration.dock, step), "load_seconds": load_seconds}), file=file)


def main() -> None:
    exit_code = 1
    try:
        plan = json.loads(Path(os.environ["PLACELENS_BENCH_FILE"]).read_text())
        run_steps(plan["steps"], Path(plan["result_path"]))
        exit_code = 0
    except Exception:
        os.write(2, traceback.format_exc().encode())
    # A normal exit would ask whether to save the project.
    os._exit(exit_code)


QTimer.singleShot(START_DELAY_MS, main)
