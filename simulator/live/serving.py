"""Serving the page to this computer alone."""

import os
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from threading import Thread

from simulator.errors import InputError, require
from simulator.scenario.private_costs import require_known_costs
from simulator.scenario.scenario import Scenario
from simulator.spelling import option
from simulator.studies.crowd_model import CrowdModel

_SECONDS_TO_STOP = 5  # after Ctrl+C, for a round that is being played to end

served: list[Scenario] = []  # Solara imports the page by its name, so the page finds its scenario here

# Solara reads its settings from the environment when it is imported.
_SOLARA_SETTINGS = {
    "SOLARA_APP": "simulator.live.page",
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",  # unless told otherwise, Solara reports its use to its makers
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_KERNEL_CULL_TIMEOUT": "10m",  # how long a page that has lost its connection is kept
    "SOLARA_CHECK_HOOKS": "off",
}


def serve(scenario: Scenario, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    """Serve the page until Ctrl+C. `announce` is given its address, and `browser` says whether to open it."""
    require_known_costs(scenario.game, "explore")
    has_extra = all(find_spec(package) for package in ("solara", "uvicorn"))
    require(has_extra, "explore needs the extra 'live'. In a checkout: pip install '.[live]'")
    CrowdModel(scenario)  # a user's part that fails should say so here, not on a blank page
    listener = _listen_on(port)
    served.append(scenario)
    os.environ.update(_SOLARA_SETTINGS)
    with listener, suppress(KeyboardInterrupt):
        import uvicorn
        from solara.server.starlette import app

        _, actual_port = listener.getsockname()
        address = f"http://localhost:{actual_port}"
        announce(address)
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_STOP))
        server.run([listener])


def _listen_on(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"{option('port', port)}: {reason}. Choose another, or 0 for any.") from error
