"""Show Typer each field of a group as a flag of its own. A command takes the group whole."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from typer import Option

from attentionrank_worker.errors import WorkerError


class Parser(NamedTuple):
    """The reader of a setting whose flag is not its value, such as a list given as a file."""

    flag_type: type
    parse: Callable[[Any], object]


class SettingFlags(BaseModel):
    """Settings as flags. `model_fields_set` holds those that were given."""

    panel: ClassVar[str]
    parsers: ClassVar[dict[str, Parser]] = {}

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        return [cls._parameter(name, field) for name, field in cls.model_fields.items()]

    @classmethod
    def from_flags(cls, **flags: Any) -> Self:
        given = {name: value for name, value in flags.items() if value is not None}
        parsed = {name: cls.parsers[name].parse(given[name]) for name in given.keys() & cls.parsers}
        try:
            return cls.model_validate(given | parsed)
        except ValidationError as error:
            problem = error.errors()[0]
            raise WorkerError(f"{_flag(str(problem['loc'][0]))}: {problem['msg']}.") from None

    @classmethod
    def _parameter(cls, name: str, field: FieldInfo) -> inspect.Parameter:
        kind: Any = cls.parsers[name].flag_type if name in cls.parsers else field.annotation
        if get_origin(kind) is Literal:
            kind = str
        bounds = {key: value for rule in field.metadata for key, value in _bounds(rule).items()}
        option = Option(
            f"{_flag(name)}/{_flag(f'no_{name}')}" if kind is bool else _flag(name),
            help=field.description,
            show_default=str(field.default) if _is_plain(field.default) else False,
            rich_help_panel=cls.panel,
            **bounds,
        )
        annotation = Annotated[kind | None, option]
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )


def _is_plain(default: object) -> bool:
    return bool(default) and not isinstance(default, list)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _bounds(rule: object) -> dict[str, Any]:
    names = {"min": "ge", "max": "le"}
    return {option: getattr(rule, bound) for option, bound in names.items() if hasattr(rule, bound)}


def expand_flags(command: Callable[..., None]) -> Callable[..., None]:
    flat: list[inspect.Parameter] = []
    groups: dict[str, tuple[Callable[..., object], list[inspect.Parameter]]] = {}
    for parameter in inspect.signature(command).parameters.values():
        kind: Any = parameter.annotation
        if isinstance(kind, type) and issubclass(kind, SettingFlags):
            groups[parameter.name] = kind.from_flags, kind.parameters()
        elif isinstance(kind, type) and is_dataclass(kind):
            groups[parameter.name] = kind, list(inspect.signature(kind).parameters.values())
        else:
            flat.append(parameter)
    flat += [member for _, members in groups.values() for member in members]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, (build, members) in groups.items():
            values[name] = build(**{member.name: values.pop(member.name) for member in members})
        command(**values)

    signature = inspect.Signature([p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat])
    run.__dict__["__signature__"] = signature
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
