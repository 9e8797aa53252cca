"""Sends commands to a widget as its page does."""

import json


def send_command(widget, command, **arguments):
    """Dispatch `command` as the page would, and return the reply after a JSON round trip."""
    replies = []
    widget.send = replies.append
    widget._handle_custom_msg({"id": "1", "command": command, "arguments": arguments}, [])
    return json.loads(json.dumps(replies[0], allow_nan=False))


def send_edit(widget, method, *arguments):
    """Send the edit `method`, wait until background sampling stops, and return the reply."""
    reply = send_command(widget, "edit", method=method, arguments=list(arguments))
    widget.wait()
    return reply
