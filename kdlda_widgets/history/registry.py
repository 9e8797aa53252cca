"""The edits that a kind of model has. Its methods, the widgets, replay and generated code all go through here."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class EditCall(NamedTuple):
    """What an edit function returns: a label, and the call that repeats the edit exactly."""

    label: str | None  # None if the edit was already in force, so that nothing is recorded
    arguments: Sequence[Any] = ()
    options: Mapping[str, Any] = {}  # those that are None are omitted
    result: Any = None  # the id of a new topic or bug
    state: Any = None  # the new state, if the function takes an immutable view instead of a transaction
    name: str | None = None  # of the edit to record, if the function delegated to another


class Edit(NamedTuple):
    name: str  # of the model's public method
    function: Callable[..., EditCall]  # takes a transaction, and then that method's parameters
    requires_resampling: Callable[[Any], bool]  # takes the model's view
    is_annotation: bool = False  # whether sweeps ignore it, unless it requires resampling

    def check_arguments(self, arguments: Sequence[Any], options: Mapping[str, Any]) -> None:
        try:
            inspect.signature(self.function).bind(None, *arguments, **options)
        except TypeError as error:
            raise ValueError(f"The edit {self.name} has invalid arguments: {error}.") from None


class EditRegistry(dict[str, Edit]):
    def __missing__(self, name: str) -> Edit:
        raise ValueError(f"{name!r} is not an edit. The edits are {', '.join(self)}.")

    def register[Function: Callable[..., EditCall]](
        self, name: str, resamples: bool | Callable[[Any], bool] = True, is_annotation: bool = False
    ) -> Callable[[Function], Function]:
        """Decorate the function behind the public method `name`. `resamples` may depend on the model's view."""

        def add_edit(function: Function) -> Function:
            self[name] = Edit(
                name, function, resamples if callable(resamples) else lambda _: bool(resamples), is_annotation
            )
            return function

        return add_edit
