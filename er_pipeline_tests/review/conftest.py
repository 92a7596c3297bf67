import json
from contextlib import ExitStack, contextmanager
from threading import Thread

import pytest

from er_pipeline.api.sessions import open_session
from er_pipeline.entities.labelling import Labeller
from er_pipeline.review.routes import Routes
from er_pipeline.review.server import Server


class Desk:
    """A project's review routes, and another writer to the same judgements."""

    def __init__(self, project):
        self.project = project
        self.raw, self.session, settings = open_session(project)
        self.routes = Routes(project.folder, self.raw, self.session, settings)
        self.other = Labeller(project.folder, self.raw)

    def act(self, action, **details):
        return self.routes.act(self.routes.state()["sitting"], json.dumps({"action": action, **details}).encode())

    def undo(self):
        return self.act("undo", step=self.routes.state()["undo"]["step"])

    def entities(self, **parameters):
        return self.routes.entities({key: [str(value)] for key, value in ({"rows": 8} | parameters).items()})

    def entity_of(self, record):
        return self.entities(record=record)["entities"][0]

    def asked(self):
        return tuple(self.routes.state()["question"]["pair"].values())

    def stored(self):
        return [judgement.verdict for judgement in self.other.in_force()]

    @contextmanager
    def served(self):
        with Server(self.routes, 0) as server:
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield server.url
            finally:
                server.shutdown()


@pytest.fixture
def desk(project):
    return Desk(project)


@pytest.fixture
def visit(browser):
    """Opens a desk's page. Afterwards, no script may have failed or asked any other server."""
    faults = []
    with ExitStack() as opened:

        def open_page(desk, view="", **options):
            url = opened.enter_context(desk.served())
            page = opened.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page.goto(f"{url}/#{view}")
            page.locator("#list article" if view == "entities" else "#pair table").first.wait_for()
            return page

        yield open_page
    assert not faults
