"""One interactive HTML file of a result, for people without QGIS."""
