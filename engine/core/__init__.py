"""Records, errors, settings and the output schema. QGIS may import only this package: Python 3.9 standard library."""
