"""The worker process, which runs jobs for QGIS over a JSON Lines protocol."""
