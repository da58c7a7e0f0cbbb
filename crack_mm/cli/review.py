"""`crack-mm review`."""

import logging
import secrets
import signal
import socket
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

import waitress

from crack_mm.errors import InputError
from crack_mm.results.folder import ResultFolder
from crack_mm.review.server import create_app
from crack_mm.review.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="the --out of `predict`")
    parser.add_argument("--port", type=int, default=0, help="on this machine (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")


def run(args: Namespace) -> None:
    folder = ResultFolder(args.results)
    folder.require_results()
    with folder.owned(), _listen(args.port) as listener, closing(Session(folder)) as session:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        link = f"http://127.0.0.1:{port}/{token}/"
        app = create_app(session, token, port)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Review at {link}\nEach change is saved at once. Press Ctrl+C to stop.", flush=True)
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        waitress.create_server(app, sockets=[listener], threads=6).run()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used ({error}). Choose another --port.") from error
