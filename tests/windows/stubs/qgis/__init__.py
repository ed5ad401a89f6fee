"""The few QGIS and Qt classes that set-up and the worker client use. No QGIS build runs under Wine."""
