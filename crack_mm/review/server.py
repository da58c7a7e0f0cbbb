"""The review's web application. Every address starts with a token that only its user is told."""

import secrets
from collections.abc import Callable
from typing import Any

import msgspec
from flask import Flask, Response, abort, request, send_file

from crack_mm.errors import InputError, explain_system_error
from crack_mm.report import html
from crack_mm.report.pictures import as_jpeg
from crack_mm.report.summary import Row
from crack_mm.results import stored
from crack_mm.review.requests import EditRequest, StaleError
from crack_mm.review.session import Session

MAX_REQUEST_BYTES = 1 << 20
NO_PHOTO = "The original photo was not found, so no new width can be measured."
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(session: Session, token: str, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    @app.before_request
    def answer_only_our_page() -> None:
        """Another site can reach loopback through a visitor's browser, also by its own name."""
        host = request.headers.get("Host")
        origin = request.headers.get("Origin", f"http://{host}")
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}") or origin != f"http://{host}":
            abort(403)
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    _add_files(app, session, f"/{token}")
    _add_api(app, session, f"/{token}/api")
    return app


def _add_files(app: Flask, session: Session, top: str) -> None:
    """No address is ever joined to a path: each is looked up among the survey's own."""
    folder, summary = session.folder, session.summary
    previews = {p.name: p for p in (folder.path("previews", row.entry) for row in summary.rows)}

    @app.get(f"{top}/")
    def page() -> str:
        return html.render_page(
            summary, [html.describe(folder, row) for row in summary.rows], "review"
        )

    @app.get(f"{top}/page/<name>")
    def asset(name: str) -> Response:
        if name not in (*html.SCRIPTS, html.STYLES, html.MARKS):
            abort(404)
        text = html.marks_script(summary) if name == html.MARKS else html.asset(name)
        return Response(text, mimetype="text/css" if name == html.STYLES else "text/javascript")

    @app.get(f"{top}/previews/<name>")
    def preview(name: str) -> Response:
        if name not in previews or previews[name].is_symlink() or not previews[name].is_file():
            abort(404)
        return send_file(previews[name].absolute())

    @app.get(f"{top}/<any(cracks, images):name>.csv")
    def table(name: str) -> Response:
        session.write()
        return send_file((folder.root / f"{name}.csv").absolute(), as_attachment=True)


def _add_api(app: Flask, session: Session, top: str) -> None:
    summary = session.summary

    def answer(number: int, work: Callable[[], Row]) -> Response:
        """The photo as it now is, also after a refusal."""
        if number >= len(summary.rows):
            abort(404)
        status, notes = 200, {}
        try:
            if not session.photo(work().entry):
                notes["warning"] = NO_PHOTO
        except (InputError, msgspec.MsgspecError, RecursionError) as error:
            status, notes["error"] = 409 if isinstance(error, StaleError) else 400, str(error)
        except OSError as error:
            status, notes["error"] = 500, explain_system_error(error)
        row = summary.rows[number]
        photo = html.describe(session.folder, row) | dict(lines=html.lines_of(row))
        return _json(dict(photo=photo, **notes), status)

    @app.get(f"{top}/photos/<int:number>")
    def look(number: int) -> Response:
        return answer(number, lambda: session.look_at(number))

    @app.post(f"{top}/photos/<int:number>")
    def edit(number: int) -> Response:
        def work() -> Row:
            return session.edit(number, msgspec.json.decode(request.get_data(), type=EditRequest))

        return answer(number, work)

    @app.get(f"{top}/photos/<int:number>/detail/<int:left>/<int:upper>/<int:right>/<int:lower>")
    def detail(number: int, left: int, upper: int, right: int, lower: int) -> Response:
        box = slice(upper, lower), slice(left, right)
        pixels = session.detail(number, *box) if number < len(summary.rows) else None
        if pixels is None:
            abort(404)
        return Response(as_jpeg(pixels, quality=92), mimetype="image/jpeg")

    @app.get(f"{top}/overview")
    def overview() -> Response:
        revisions = [row.record.edits for row in summary.rows]
        return _json(
            dict(
                overview=html.render_overview(summary), revisions=revisions, **html.legend(summary)
            )
        )


def _json(content: Any, status: int = 200) -> Response:
    return Response(stored.encode(content), status, mimetype="application/json")
