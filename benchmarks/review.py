"""Times review in the real dock on a result of about 100,000 mentions, in CPU time of QGIS's process.

Usage, from the directory that contains the package:
    placelens/tools/with-qgis conda sh -c '"$QGIS_PYTHON" -m placelens.benchmarks.review'
"""

from __future__ import annotations

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsApplication, QgsFeature, QgsProject, QgsVectorLayer
from qgis.PyQt import sip

import placelens
from placelens.tests.qgis.dock.driver import DockDriver, FakeInterface
from placelens.ui.review.queue import Scope

TEXT_COUNT = 28_000
REPEAT_COUNT = 9
TOWNS = ["Springfield", "Portland", "Paris", "Salem", "Dayton", "Leeds", "Cardiff", "Lisbon", "Oslo", "Richmond"]


def create_text_layer() -> QgsVectorLayer:
    rng, layer = random.Random(1), QgsVectorLayer("None?field=text:string(0)", "texts", "memory")
    features = [QgsFeature(layer.fields()) for _ in range(TEXT_COUNT)]
    for index, feature in enumerate(features):
        towns = rng.sample(TOWNS, 4)
        feature["text"] = "Lorry {} left {} for {}. It stopped in {} and in {}.".format(index, *towns)
    layer.dataProvider().addFeatures(features)
    return layer


def measure_review(driver: DockDriver, directory: Path) -> None:
    driver.map_layer(create_text_layer())
    dock = driver.dock
    print(dock.results_panel.summary.total_label.text())

    def time_step(title: str, step: Callable[[], object], repeat_count: int = 1) -> None:
        durations = []
        for _ in range(repeat_count):
            start_seconds = time.process_time()
            step()
            driver.wait_until_idle()
            durations.append(time.process_time() - start_seconds)
        print(f"{title:<45}{1000 * statistics.median(durations):>8,.0f} ms")

    time_step("Read the result (background)", lambda: dock.controller.open_result(dock.controller.path))
    dock.results_panel.review_button.click()
    view, action_bar = dock.review_panel.queue_view, dock.review_panel.action_bar
    action_bar.by_name_box.setChecked(False)
    time_step("List all mentions", lambda: dock.review_panel.show_scope(Scope.ALL))
    time_step("Go to the next mention", lambda: view.selectRow(view.currentIndex().row() + 1), REPEAT_COUNT)
    time_step("Accept", action_bar.accept_button.click, REPEAT_COUNT)
    time_step("Reject", action_bar.reject_button.click, REPEAT_COUNT)
    time_step("Undo", action_bar.undo_button.click, REPEAT_COUNT)
    time_step("Ignore a name (background)", action_bar.ignore_button.click)
    print(driver.message)
    action_bar.by_name_box.setChecked(True)
    time_step("List doubtful mentions by name", lambda: dock.review_panel.show_scope(Scope.TO_REVIEW))
    time_step("Place a name everywhere (background)", action_bar.accept_button.click)
    print(driver.message)


def run_with_dock(measure: Callable[[DockDriver, Path], None]) -> None:
    """Start QGIS, and call `measure` with the dock of a new project and that project's directory."""
    application = QgsApplication([], True)
    application.initQgis()
    plugin = placelens.classFactory(None)
    plugin.initProcessing()
    with tempfile.TemporaryDirectory() as directory:
        QgsProject.instance().setFileName(str(Path(directory, "project.qgz")))
        driver = DockDriver(FakeInterface(), timeout_seconds=900)
        measure(driver, Path(directory))
        driver.integration.unload()
        QgsProject.instance().clear()
        sip.delete(driver.window)
    plugin.unload()
    application.exitQgis()


if __name__ == "__main__":
    run_with_dock(measure_review)
