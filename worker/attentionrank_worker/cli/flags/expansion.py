"""Show Typer each field of a group as a flag of its own. A command takes the group whole."""

import functools
from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, ClassVar, Literal, Self, get_origin

from pydantic import BaseModel, ValidationError
from typer import Option

from attentionrank_worker.errors import WorkerError


class SettingFlags(BaseModel):
    """Settings as flags. `model_fields_set` holds those that were given."""

    panel: ClassVar[str]
    parsers: ClassVar[dict[str, Callable[[str], object]]] = {}
    """The reader of each setting whose flag is not its value, such as a list given as a file."""
    defaults: ClassVar[dict[str, object]] = {}
    """The defaults to show, where a command's differ from the settings' own."""

    @classmethod
    def from_flags(cls, **flags: Any) -> Self:
        given = {name: value for name, value in flags.items() if value is not None}
        parsed = {name: cls.parsers[name](given[name]) for name in given.keys() & cls.parsers}
        try:
            return cls.model_validate(given | parsed)
        except ValidationError as error:
            problem = error.errors()[0]
            raise WorkerError(f"{_flag(str(problem['loc'][0]))}: {problem['msg']}.") from None

    @classmethod
    def parameter(cls, name: str) -> Parameter:
        """The flag of one setting, which is None when it is left out."""
        field = cls.model_fields[name]
        is_text = name in cls.parsers or get_origin(field.annotation) is Literal
        kind: Any = str if is_text else field.annotation
        default = cls.defaults.get(name, field.default)
        option = Option(
            f"{_flag(name)}/{_flag(f'no_{name}')}" if kind is bool else _flag(name),
            help=field.description,
            show_default=str(default) if type(default) in (str, int, float) else False,
            rich_help_panel=cls.panel,
            min=next((rule.ge for rule in field.metadata if hasattr(rule, "ge")), None),
            max=next((rule.le for rule in field.metadata if hasattr(rule, "le")), None),
        )
        annotation = Annotated[kind | None, option]
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def expand_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command, so that its signature has the flags of its groups in their place."""
    flat: list[Parameter] = []
    groups: dict[str, tuple[Callable[..., object], list[Parameter]]] = {}
    for parameter in signature(command).parameters.values():
        kind: Any = parameter.annotation
        if isinstance(kind, type) and issubclass(kind, SettingFlags):
            groups[parameter.name] = kind.from_flags, list(map(kind.parameter, kind.model_fields))
        elif isinstance(kind, type) and is_dataclass(kind):
            groups[parameter.name] = kind, list(signature(kind).parameters.values())
        else:
            flat.append(parameter)
    flat += [member for _, members in groups.values() for member in members]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, (build, members) in groups.items():
            values[name] = build(**{member.name: values.pop(member.name) for member in members})
        command(**values)

    run.__dict__["__signature__"] = Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
