"""The base classes of the algorithms, and the recording of runs."""
