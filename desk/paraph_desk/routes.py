"""The desk's addresses. Ids travel in bodies, where any text is safe."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from paraph.messages.admin import DEFAULT_REFERENCES, MAX_REFERENCES, MIN_REFERENCES
from paraph.web.exchange import Endpoint, acting, answer
from paraph.web.guard import needs_key
from paraph.web.server import application
from paraph_desk import corpus as study_corpus
from paraph_desk.building import Building
from paraph_desk.corpus import Corpus
from paraph_desk.desk import Desk
from paraph_desk.records import CONSENT, Records
from paraph_desk.study import ForgeryStudy

PAGE = Path(__file__).parent / "static" / "desk.html"


def desk_app(desk: Desk, corpus: Corpus | None) -> Starlette:
    async def about(_: Request) -> Response:
        counts = {"least": MIN_REFERENCES, "usual": DEFAULT_REFERENCES, "most": MAX_REFERENCES}
        study = corpus and {"folder": str(corpus.folder), "consent": study_corpus.CONSENT}
        return answer({"consent": CONSENT, "counts": counts, "study": study})

    records, building, session = Records(desk), Building(desk), desk.session
    reads: dict[str, Endpoint] = {
        "/about": about,
        "/doors": building.doors,
    }
    actions: dict[str, Endpoint] = {
        "/close": acting(session.end),
        "/clear": acting(desk.signer.clear),
        "/done": acting(desk.signer.done),
        "/cancel": acting(desk.signer.cancel),
        "/history": building.history,
        "/report": building.report,
        "/doors/retire": building.retire_door,
        "/people/find": building.find_people,
        "/people/show": building.person,
        "/people/change": building.change,
        "/people/pin": building.set_pin,
        "/people/enroll": records.enroll,
        "/people/unlock": records.unlock,
        "/people/erase": records.erase,
        "/reviews/show": records.review,
        "/reviews/close": records.close_review,
    }
    if corpus:
        study = ForgeryStudy(desk, corpus)
        reads["/study"] = study.writers
        actions |= {
            "/study/add": study.add_writer,
            "/study/erase": study.erase_writer,
            "/study/take": study.take,
            "/study/drop": study.drop,
            "/study/signatures": study.signatures,
            "/study/watch": study.watch,
        }
    routes = [
        Route("/session", session.redeem, methods=["POST"]),
        Route("/feed", needs_key(desk.feed.endpoint, session.key)),  # an open page is not use
        Route("/reviews", needs_key(records.reviews, session.key)),  # nor is watching the queue
        *(Route(path, session.admitted(read)) for path, read in reads.items()),
        *(Route(path, session.admitted(act), methods=["POST"]) for path, act in actions.items()),
    ]
    return application(PAGE, routes)
