"""What the web tests look at."""

from dataclasses import dataclass, field

from tests.support.commands import Commands

MARKUP = """<img src=x onerror="document.title='hacked'"> (a+.*"""


@dataclass
class Site:
    articles: str
    alias: str
    markup: str
    unwatched: str
    servers: dict = field(default_factory=dict)
    cli: Commands | None = None
