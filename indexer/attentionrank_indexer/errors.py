"""Errors whose message names the cause and the cure, and never quotes a document or a secret."""


class IndexerError(Exception):
    """The base of every error that the indexer raises on purpose."""


class Unavailable(IndexerError):
    """The cluster cannot serve this now. It may pass by itself."""


class Refused(IndexerError):
    """The request is wrong, forbidden or unsafe. Someone must change something."""


class Forbidden(Refused):
    """The credentials are wrong or lack a privilege."""


class Missing(Refused):
    """There is no such index or watch."""


class Conflict(Unavailable):
    """Someone else wrote first."""
