"""The QGIS side of the engine: its virtual environment, the worker client, and layer export and styling."""
