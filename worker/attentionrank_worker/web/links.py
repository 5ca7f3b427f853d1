"""The addresses of pages."""

from urllib.parse import urlencode


def link(path: str, **query: object) -> str:
    given = urlencode(
        {name: value for name, value in query.items() if value}, doseq=True, errors="replace"
    )
    return f"{path}?{given}" if given else path
