"""Errors of the worker package. Each message names the cause and the cure."""


class WorkerError(Exception):
    """The base of every error that this package raises on purpose."""


class BrokerError(WorkerError):
    """Redis cannot be reached, or refuses us."""


class WrongVersion(WorkerError):
    """The installation would not give the tags that a watch's version stands for."""
