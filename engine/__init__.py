"""The geoparsing engine, in plain Python without Qt or QGIS.

QGIS may import only `core`. Everything else runs in the worker process.
"""
