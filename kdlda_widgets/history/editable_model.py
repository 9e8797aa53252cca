"""The base class of TopicModel and DeltaLDA: locking, edits, undo, replay and saving."""

import io
import pickle
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, BinaryIO, ClassVar, Concatenate, NamedTuple, Self

from .._validation import validate_integer, wrap_decoding_errors
from ..inference.threads import count_available_cores
from ..io.atomic import open_atomic
from ..io.files import FilePath
from ..knowledge.reference import KnowledgeReference
from ..serialization.archive import is_saved_model, read_archive, write_archive
from ..serialization.schema import Record, SavedModel
from .code_generation import CodeNames, generate_code
from .events import EventEmitter
from .locking import FairRLock
from .progress import iterate_with_progress
from .registry import Edit, EditCall, EditRegistry
from .undo import History, Step, compress_state

_LOCK_HOLD_SECONDS = 0.005  # acquiring the lock costs a tenth of a small corpus's sweep


class EditResult(NamedTuple):
    created_id: Any  # of a new topic or bug, or None
    requires_resampling: bool


def delegate[**Parameters, Result](
    function: Callable[Concatenate[Any, Parameters], Result], require_fit: bool = True
) -> Callable[Concatenate[Any, Parameters], Result]:
    """Make a method, with the same signature and docstring, from a function of a model's view."""

    @wraps(function)
    def call_with_view(model: Any, /, *arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        with model.read_view(require_fit) as view:
            return function(view, *arguments, **options)

    return call_with_view


class EditableModel[View]:
    """A subclass supplies the state, its read-only `View`, and an edit registry. Any thread may call any method."""

    kind: ClassVar[str]  # its name in saved files
    code_names: ClassVar[CodeNames]
    edit_registry: ClassVar[EditRegistry]
    _annotation_fields: ClassVar[tuple[str, ...]] = ()  # of the state record; sweeps never change them
    _is_replaying = False  # a recorded step is repeated even if it changed nothing, since it restarted the sampler

    def __init_subclass__(cls) -> None:
        for name, member in vars(cls).items():
            if hasattr(member, "__wrapped__"):  # pickle finds a bound method by its name
                member.__name__, member.__qualname__ = name, f"{cls.__name__}.{name}"

    def __init__(self, data: Any, settings: dict[str, Any], threads: int | None) -> None:
        self._data, self._settings = data, settings
        self._thread_count = count_available_cores() if threads is None else validate_integer(threads, "threads", 1)
        self._history, self._lock, self.events = History(), FairRLock(), EventEmitter()

    @property
    def sweeps(self) -> int:
        """The number of sweeps run so far."""
        raise NotImplementedError

    @property
    def default_sweeps(self) -> int:
        """The length of a first fit."""
        return 1

    @property
    def settling_sweeps(self) -> int:
        """The sweeps that follow an edit by default."""
        return 1

    @property
    def is_stale(self) -> bool:
        """Whether the results are incomplete until the next sweep."""
        return False

    def _get_view(self) -> View:
        raise NotImplementedError

    def _run_sweep(self) -> None:
        raise NotImplementedError

    def _execute_edit(self, edit: Edit, arguments: Sequence[Any], options: Mapping[str, Any]) -> EditCall:
        """Run `edit.function` on a transaction. Unless its label is None, call `_record_step` and then commit."""
        raise NotImplementedError

    def _is_annotation(self, step: Step) -> bool:
        """Whether `step` changes only `_annotation_fields`, and later sweeps give the same result without it."""
        return False

    def _set_version_2_sampling(self, is_enabled: bool) -> None:
        """Whether to sample as the release that wrote format version 2 did."""

    def _pack_state(self) -> Record:
        """The whole state as the schema's record."""
        raise NotImplementedError

    def _restore_state(self, record: Record) -> None:
        raise NotImplementedError

    def _pack_data(self) -> Any:
        """The corpus or runs as the schema takes them, checked as they will be when loaded."""
        raise NotImplementedError

    @classmethod
    def _unpack_data(cls, data: Any) -> Any:
        return data

    @property
    def steps(self) -> list[Step]:
        """The edits in force, oldest first."""
        with self.frozen():
            return self._history.applied_steps

    @property
    def undone_steps(self) -> list[Step]:
        """The edits that `redo` would apply, in that order."""
        with self.frozen():
            return self._history.steps[self._history.cursor :]

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments that affect the result."""
        return dict(self._settings)

    @property
    def fingerprint(self) -> str:
        """A digest of the data."""
        return str(self._data.fingerprint)

    def frozen(self) -> AbstractContextManager[None]:
        """A context in which no other thread changes the model."""
        return self._lock.acquire()

    @contextmanager
    def read_view(self, require_fit: bool = True) -> Iterator[View]:
        """Lock the model, and yield its read-only view."""
        with self.frozen():
            if require_fit and not self.sweeps:
                raise ValueError("The model is not fitted yet: call fit() first.")
            yield self._get_view()

    def apply_edit(self, name: str, /, *arguments: Any, sweeps: int | None = None, **options: Any) -> EditResult:
        """Apply a registered edit, and then run `sweeps`: by default `settling_sweeps` if it requires resampling."""
        (edit := self.edit_registry[name]).check_arguments(arguments, options)
        sweeps = None if sweeps is None else validate_integer(sweeps, self.code_names.sweeps)
        with self.frozen():
            resamples = edit.requires_resampling(self._get_view())
            call = self._execute_edit(edit, arguments, options)
            if call.label is not None:
                self.events.notify_listeners("edit")
            resamples &= call.label is not None
            sweeps = (self.settling_sweeps * resamples if sweeps is None else sweeps) if self.sweeps else 0
        self._run_sweeps(sweeps, show_progress=self.settling_sweeps > 1)
        return EditResult(call.result, resamples)

    def apply_joined_edits(self, calls: Sequence[tuple[str, Sequence[Any]]]) -> EditResult:
        """Apply each (name, arguments) without sweeps, as one undo step. If one raises, none is applied."""
        with self.frozen():
            history, resamples = self._history, False
            self._store_state()
            steps, states, cursor = list(history.steps), list(history.states), history.cursor
            try:
                for name, arguments in calls:
                    (edit := self.edit_registry[name]).check_arguments(arguments, {})
                    resamples |= edit.requires_resampling(self._get_view())
                    call = self._execute_edit(edit, arguments, {})
            except BaseException:
                if history.cursor != cursor:
                    history.steps, history.states, history.cursor = steps, states, cursor
                    self._restore_state(history.load_state(cursor))
                raise
            for index in range(cursor + 1, history.cursor):
                history.steps[index] = replace(history.steps[index], is_joined=True)
            if has_changed := history.cursor != cursor:
                self.events.notify_listeners("edit")
            return EditResult(call.result, resamples and has_changed)

    def _apply_edit_chained(self, name: str, /, *arguments: Any, sweeps: int | None) -> Self:
        self.apply_edit(name, *arguments, sweeps=sweeps)
        return self

    def step(self) -> None:
        """Run one sweep."""
        with self.frozen():
            self._run_sweep()
            self.events.notify_listeners("sweep")

    def undo(self) -> Self:
        """Return to the exact state before the last edit. Undoing a name, tag or audit keeps the sweeps since."""
        return self._move_history_cursor(-1, "undo")

    def redo(self) -> Self:
        """Return to the exact state that the last undo left."""
        return self._move_history_cursor(1, "redo")

    def to_python(self) -> str:
        """Code that checks the data, repeats every sweep and edit, and so gives the same result."""
        with self.frozen():
            return generate_code(self.code_names, self.fingerprint, self._settings, self.steps, self.sweeps)

    def save(self, path: FilePath) -> None:
        """Write the data, state and history to one file. A failed save leaves an earlier file as it was.

        Parameters
        ----------
        path : path
            The output file. An existing file is replaced only if it is a saved model.
        """
        with open_atomic(path, is_saved_model) as file:
            self._write_archive(file)

    def create_checkpoint(self) -> SavedModel:
        """The settings, history and current state, without the data. It is valid while the model is locked."""
        history, states = self._history, list(self._history.states)
        if not history.has_current_state(self.sweeps):  # not added to the store, which would grow with each checkpoint
            states[history.cursor] = compress_state(self._pack_state())
        return SavedModel(self.kind, None, self._settings, history.steps, states, history.cursor)

    @classmethod
    def from_saved(cls, saved: SavedModel, original: Self | None = None) -> Self:
        """The model in `saved`. A checkpoint has no data, which then comes from `original`."""
        data, threads = (original._data, original._thread_count) if original else (cls._unpack_data(saved.data), None)
        model = cls(data, **saved.settings, threads=threads)
        model._history = history = History([Step(**record) for record in saved.steps], saved.states, saved.cursor)
        history.store = saved.store or history.store
        for step in history.steps:  # its names are written into generated code
            cls.edit_registry[step.method].check_arguments(step.arguments, step.options)
        model._restore_state(history.load_state(history.cursor))
        return model

    def replay_steps(self, steps: list[Step], sweeps: int, is_version_2: bool = False) -> Iterator[Self]:
        """Repeat `steps` on a new model with the same data and settings, which is yielded after each sweep and edit.

        A journal of format version 2 holds no state, and so must be sampled as it was then.
        """
        model: Any = type(self)(self._data, **self._settings, threads=self._thread_count)
        model._set_version_2_sampling(is_version_2)
        for step in [*steps, None]:
            while model.sweeps < (step.sweep if step else sweeps):
                model._run_sweep()
                yield model
            if step:
                arguments = [
                    model.knowledge[v.index] if isinstance(v, KnowledgeReference) else v for v in step.arguments
                ]
                model._is_replaying = True
                model.apply_edit(step.method, *arguments, **step.options, sweeps=0)
                model._is_replaying = False
                yield model
        model._set_version_2_sampling(False)
        if len(model.steps) != len(steps):
            raise ValueError("These edits repeat one that now has no effect, so they would give other topics.")

    def adopt_state(self, other: Self) -> None:
        """Take over the state and history of a model with the same data."""
        with self.frozen():
            vars(self).update(vars(other), _lock=self._lock, events=self.events)
            self.events.notify_listeners("restore")

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """Copies and worker processes receive the model in its file format."""
        self._write_archive(buffer := io.BytesIO())
        tokenizer = getattr(self._data, "tokenizer", None)
        try:
            pickle.dumps(tokenizer)
        except pickle.PicklingError, AttributeError, TypeError:  # the copy asks for it when it is needed
            tokenizer = None
        return _unpickle_model, (type(self), buffer.getvalue(), tokenizer)

    def _write_archive(self, file: BinaryIO) -> None:
        with self.frozen():
            write_archive(self.create_checkpoint()._replace(data=self._pack_data()), file)

    def _run_sweeps(self, sweeps: int, show_progress: bool) -> None:
        iterations = iterate_with_progress(validate_integer(sweeps, self.code_names.sweeps), show_progress)
        for _ in iterations:
            with self.frozen():
                start_time = time.monotonic()
                self.step()
                while time.monotonic() - start_time < _LOCK_HOLD_SECONDS and next(iterations, None) is not None:
                    self.step()

    def _record_step(self, edit: Edit, call: EditCall, **details: Any) -> None:
        """Append a valid edit to the history, with the state before it."""
        self._store_state()
        options = {name: value for name, value in call.options.items() if value is not None}
        step = Step(call.name or edit.name, list(call.arguments), options, str(call.label), self.sweeps, **details)
        self._history.append(step)

    def _store_state(self) -> None:
        if not self._history.has_current_state(self.sweeps):
            self._history.store_state(self._pack_state())

    def _move_history_cursor(self, offset: int, action: str) -> Self:
        with self.frozen():
            history = self._history
            if not 0 <= history.cursor + offset <= len(history.steps):
                raise ValueError(f"There is nothing to {action}.")
            self._store_state()
            cursor = history.find_adjacent_cursor(offset)
            keeps_sweeps = all(map(self._is_annotation, history.steps[slice(*sorted((cursor, history.cursor)))]))
            with wrap_decoding_errors(f"The state to {action} to cannot be loaded"):
                state = history.load_state(cursor)
                if keeps_sweeps and state["sweeps"] < self.sweeps:
                    annotations = {name: state[name] for name in self._annotation_fields}
                    state = {**history.load_state(history.cursor), **annotations}
                self._restore_state(state)
            history.cursor = cursor
            self.events.notify_listeners("edit" if keeps_sweeps else "restore")
        return self


def _unpickle_model(model_class: Any, content: bytes, tokenizer: Any) -> Any:
    model = read_archive(io.BytesIO(content), model_class.from_saved, "The pickle")
    if tokenizer is not None:
        model._data.tokenizer = tokenizer
    return model
