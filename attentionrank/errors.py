"""Errors whose message names the cause and the cure, and never quotes a document."""


class AttentionRankError(Exception):
    """The base of every error that the extractor raises on purpose."""


class ModelError(AttentionRankError):
    """A model cannot be found, read or run."""


class NotExportable(ModelError):
    """A checkpoint is not laid out as its config says; torch may still read it."""


class SettingsError(AttentionRankError, ValueError):
    """A profile, grammar or option is not valid."""


class InputError(AttentionRankError, ValueError):
    """A text or a file cannot be read."""


class TextTooLong(InputError):
    """A text is past the hard limit."""
