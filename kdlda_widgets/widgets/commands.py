"""The base class of every widget: it publishes a snapshot, and dispatches the page's commands."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets

type Snapshot = dict[str, Any]  # JSON values

logger = logging.getLogger("kdlda_widgets")


def command[Method: Callable[..., Any]](name: str) -> Callable[[Method], Method]:
    """Decorate the handler of the command `name`, which js/src/shared/protocol.ts types."""

    def set_command_name(method: Method) -> Method:
        vars(method)["command_name"] = name
        return method

    return set_command_name


def read_static_file(name: str) -> str:
    # Given a path outside site-packages instead of a string, anywidget starts a thread to watch it.
    return (Path(__file__).parents[1] / "static" / name).read_text("utf-8")


class CommandWidget(anywidget.AnyWidget):
    _css = read_static_file("widgets.css")
    _handler_names: ClassVar[dict[str, str]] = {}  # by command
    view = traitlets.Dict().tag(sync=True, echo_update=False)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        members = (item for base in cls.__mro__ for item in vars(base).items())
        cls._handler_names = {member.command_name: name for name, member in members if hasattr(member, "command_name")}

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._dispatch_command)

    def _get_revision(self) -> int:
        return 0

    def _dispatch_command(self, _: Any, message: Any, buffers: Any) -> None:
        if not isinstance(message, dict):
            return
        reply, name = {"id": message.get("id")}, str(message.get("command"))
        try:
            if name not in self._handler_names:
                raise ValueError(f"There is no command {name!r}.")
            reply["result"] = getattr(self, self._handler_names[name])(**message.get("arguments", {}))
        except Exception as error:  # a ValueError is the refusal of a user's input, which the page shows in full
            level = logging.INFO if isinstance(error, ValueError) else logging.ERROR
            logger.log(level, "The command %.100r failed.", name, exc_info=error)
            reply["error"] = self._describe_error(error)
        if reply["id"] is not None:
            self.send(reply | {"revision": self._get_revision()})

    def _describe_error(self, error: Exception) -> Snapshot:
        return {"message": (str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}")[:2000]}

    @command("attach")
    def _attach_view(self, view: str) -> None:
        """The page has opened a view of this widget."""

    @command("detach")
    def _detach_view(self, view: str) -> None:
        """The page has closed a view of this widget."""

    @command("poll")
    def _resend_snapshot(self) -> None:
        """For hosts that drop messages sent from other threads."""
        self.send_state("view")

    @command("chart_library")
    def _read_chart_library(self) -> str:
        return read_static_file("vega.js")
