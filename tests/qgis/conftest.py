import pytest
from qgis.core import NULL, QgsFeature, QgsProcessingFeedback, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QCoreApplication, QEvent

import placelens
from placelens.bridge.compat import make_field
from placelens.tests.qgis.file_locks import FileLockAuditor


class RecordingFeedback(QgsProcessingFeedback):
    """Records every info and warning message."""

    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    pushWarning = pushInfo

    @property
    def text(self):
        return "\n".join(self.lines)


@pytest.fixture(scope="session")
def plugin(qgis_app, qgis_processing):
    """The loaded plugin, with its engine set up as a user would."""
    import processing

    loaded = placelens.classFactory(None)
    loaded.initProcessing()
    processing.run("placelens:setup", {})
    yield loaded
    loaded.unload()


@pytest.fixture(scope="session")
def file_lock_auditor():
    return FileLockAuditor()


@pytest.fixture(autouse=True)
def file_lock_violations(file_lock_auditor):
    """Fails any test during which an open file is renamed or deleted, even if the error is suppressed."""
    violations = file_lock_auditor.violations = []
    yield violations
    file_lock_auditor.violations = None
    assert not violations


@pytest.fixture
def log():
    return RecordingFeedback()


@pytest.fixture
def run_algorithm(plugin, log):
    """`run_algorithm("maplayer", INPUT=...)` returns the algorithm's results. Its messages go to `log`."""
    import processing

    return lambda name, **parameters: processing.run(f"placelens:{name}", parameters, feedback=log)


@pytest.fixture
def run_and_load(plugin, qgis_new_project, monkeypatch):
    """Runs an algorithm as the toolbox does, and returns the layers that it added to the project."""
    import processing

    # Newer QGIS would hand the stub interface's mock to C++.
    monkeypatch.setattr("processing.gui.Postprocessing.iface", None, raising=False)

    def run_and_list_layers(name, **parameters):
        processing.runAndLoadResults(f"placelens:{name}", parameters)
        return list(QgsProject.instance().mapLayers().values())

    return run_and_list_layers


@pytest.fixture
def create_table():
    """`create_table(text=[...], year=[...])` returns a memory layer with those columns."""

    def create(geometry="None", **columns):
        layer = QgsVectorLayer(geometry, "table", "memory")
        types = [next((type(value) for value in values if value is not None), str) for values in columns.values()]
        layer.dataProvider().addAttributes([make_field(*column) for column in zip(columns, types)])
        layer.updateFields()
        features = []
        for values in zip(*columns.values()):
            features.append(QgsFeature(layer.fields()))
            features[-1].setAttributes(list(values))
        layer.dataProvider().addFeatures(features)
        return layer

    return create


@pytest.fixture
def read_rows():
    """`read_rows(layer or path)` returns the features as dictionaries, with None for NULL."""

    def read_source(source):
        if isinstance(source, QgsVectorLayer):
            return read_layer(source)
        features = read_layer(QgsVectorLayer(str(source), "rows", "ogr"))
        # QGIS closes a deleted layer's file only from the event loop.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return features

    def read_layer(layer):
        assert layer.isValid(), layer.source()
        names = layer.fields().names()
        return [
            {name: None if value == NULL else value for name, value in zip(names, feature.attributes())}
            for feature in layer.getFeatures()
        ]

    return read_source
