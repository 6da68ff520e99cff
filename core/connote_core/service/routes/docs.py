"""`/docs`, which is Swagger UI. It loads nothing from another host, and works under a proxy's prefix."""

from importlib.resources import files

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

# A proxy need not tell the server its prefix, so the browser works out where "Try it out" sends requests.
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Connote HTTP API</title>
<link rel="icon" href="static/docs/favicon.png"><link rel="stylesheet" href="static/docs/swagger-ui.css">
<main id="docs"></main>
<script src="static/docs/swagger-ui-bundle.js"></script>
<script type="module">
const spec = await (await fetch("openapi.json")).json();
spec.servers = [{ url: new URL(".", location).href.slice(0, -1) }];
SwaggerUIBundle({ spec, dom_id: "#docs", deepLinking: true });
</script>
"""


def add_docs_routes(app: FastAPI) -> None:
    app.mount("/static/docs", StaticFiles(directory=str(files("fastapi_offline") / "static")))

    @app.api_route("/docs", methods=["GET", "HEAD"], include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(_PAGE)
