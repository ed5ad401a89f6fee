"""Times the Explore tab's filter on a result of about 100,000 mentions, in CPU time of QGIS's main thread.

Usage, from the directory that contains the package:
    placelens/tools/with-qgis conda sh -c '"$QGIS_PYTHON" -m placelens.benchmarks.explore DIRECTORY'

DIRECTORY has news articles. Their result is copied until it has that many mentions.
"""

from __future__ import annotations

import math
import sys
import time
from pathlib import Path

from qgis.core import QgsMapRendererSequentialJob, QgsMapSettings
from qgis.PyQt.QtCore import QSize

from placelens.benchmarks.review import run_with_dock
from placelens.bridge.gdal_datasets import open_dataset
from placelens.tests.qgis.dock.driver import DockDriver
from placelens.ui.explore.selection import Filter

MENTION_COUNT = 100_000
REPEAT_COUNT = 3
IMAGE_SIZE = QSize(1000, 800)


def replicate_documents(path: Path, copy_count: int) -> None:
    with open_dataset(path) as dataset:
        dataset.StartTransaction()
        for layer in map(dataset.GetLayerByName, ("points", "unmatched", "documents")):
            names = [layer.GetGeometryColumn(), *(field.GetName() for field in layer.schema)]
            columns = ", ".join(f'"{name}"' for name in names if name not in ("", "doc_id"))
            table, row_count = layer.GetName(), layer.GetFeatureCount()
            for copy_index in range(copy_count):
                dataset.ExecuteSQL(
                    f"INSERT INTO {table} (doc_id, {columns}) "
                    f"SELECT '{copy_index}/' || doc_id, {columns} FROM {table} WHERE fid <= {row_count}"
                )
        dataset.CommitTransaction()


def measure_filters(driver: DockDriver, directory: Path) -> None:
    driver.map_files(Path(sys.argv[1]))
    dock, result = driver.dock, driver.dock.controller.get_result()
    mention_count = len(dock.controller.session.store.index.list_mentions())
    replicate_documents(result.path, math.ceil(MENTION_COUNT / mention_count) - 1)
    for layer in result.layers.values():
        layer.reload()
    start_seconds = time.process_time()
    dock.controller.open_result(result.path)
    driver.wait_until_idle()
    print(f"Read the result (background): {time.process_time() - start_seconds:.1f} s")
    panel, index = dock.explore_panel, dock.controller.session.store.index
    dock.tabs.setCurrentWidget(panel)
    print(f"{panel.count_label.text()}, {sum(map(len, index.search_texts.values())):,} characters")

    days = sorted(index.document_days.values())
    later_days = days[len(days) // 2], days[-1]
    for criteria in (
        Filter(words="the"),
        Filter(words="earthquake"),
        Filter(words='"prime minister" said'),
        Filter(days=later_days),
        Filter(region=("United States",)),
        Filter(precision_class="area"),
        Filter(role="other"),
        Filter("said", later_days, ("United States",), "area", "other"),
    ):
        durations = []
        for _ in range(REPEAT_COUNT):
            panel.filter_bar.clear_filter()
            start_seconds = time.thread_time()
            panel.filter_bar.apply_filter(criteria)
            durations.append(time.thread_time() - start_seconds)
        names = {name: value for name, value in criteria._asdict().items() if value}
        print(f"{1000 * sorted(durations)[REPEAT_COUNT // 2]:>6,.0f} ms  {panel.count_label.text():<40}{names}")

    panel.filter_bar.clear_filter()
    settings = QgsMapSettings()
    settings.setLayers([result.layers["POINTS"]])
    settings.setExtent(result.layers["POINTS"].extent())
    settings.setOutputSize(IMAGE_SIZE)
    job, start_seconds = QgsMapRendererSequentialJob(settings), time.process_time()
    job.start()
    job.waitForFinished()
    print(f"Draw all points (background): {time.process_time() - start_seconds:.1f} s")


if __name__ == "__main__":
    run_with_dock(measure_filters)
