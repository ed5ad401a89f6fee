"""The exceptions that are reported to users. Each message names the cause and the remedy."""


class PlacelensError(Exception):
    """The base class. Its message is displayed without a traceback."""


class InputError(PlacelensError):
    """A file, layer or option from the user is invalid."""


class InstallationError(PlacelensError):
    """The engine's environment, or a file shipped with the plugin, is missing or damaged."""


class ServiceError(PlacelensError):
    """A request to an online service was rejected or failed. An empty result is not an error."""
