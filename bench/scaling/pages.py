"""Times the first, a middle and the reverse page of lists, plainly and in two narrower forms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from statistics import median
from time import monotonic
from urllib.parse import urlencode

from api import Api, BenchmarkError
from scaling.report import Target
from scaling.testbed import Testbed
from scaling.workload import Workload

PAGE_MS = Target(most=50)
PER_PAGE = 100
TRIES = 5
ENOUGH_SECONDS = 1  # a page that is far too slow is not tried again
LEAST_SAMPLE = 20


@dataclass(frozen=True)
class Listing:
    name: str
    path: str
    # Ever narrower prefixes of the ids in its middle. The first is timed, too.
    prefixes: Sequence[str] = ("8", "80", "800", "8000")

    def url(self, query: dict[str, str | int]) -> str:
        return f"{self.path}?{urlencode(query, safe='*')}"


def jobs_listing(workload: Workload) -> Listing:
    middle = workload.ids[len(workload.ids) // 2]
    return Listing("jobs", "/v1/jobs", (workload.name, middle[:-2]))


def every_listing(workload: Workload) -> list[Listing]:
    tables = ("allocations", "evaluations", "nodes", "deployments")
    of_a_job = Listing("a job's allocations", f"/v1/job/{workload.ids[-1]}/allocations")
    return [jobs_listing(workload), *(Listing(name, f"/v1/{name}") for name in tables), of_a_job]


def middle_token(api: Api, listing: Listing, query: dict[str, str | int]) -> str:
    """Empty if the list has no pages.

    Paging to the middle of a million would take long. A token is a serial number, and then the
    middle is halfway to the last. Or it ends in an id: then a narrow prefix's median will do.
    """
    api.request("GET", listing.url(query | {"per_page": 1}))
    if not (token := api.next_token):
        return ""
    if token.isdigit():
        api.request("GET", listing.url(query | {"per_page": 1, "reverse": "true"}))
        return str((int(token) + int(api.next_token)) // 2)
    for prefix in (*reversed(listing.prefixes), query.get("prefix", "")):
        if len(sample := api.get(listing.url({"prefix": prefix}))) >= LEAST_SAMPLE:
            break
    namespace, dot, _ = token.rpartition(".")
    middle = sorted(sample, key=itemgetter("ID"))[len(sample) // 2]
    token = f"{namespace}{dot}{middle['ID']}"
    page = api.get(listing.url(query | {"next_token": token}))
    if page[0]["ID"] != middle["ID"]:
        raise BenchmarkError(f"{listing.path}: the page of {token} begins elsewhere")
    return token


def urls_of(api: Api, listing: Listing) -> Iterator[str]:
    for form in ({}, {"namespace": "*"}, {"prefix": listing.prefixes[0]}):
        query: dict[str, str | int] = {"per_page": PER_PAGE, **form}
        yield listing.url(query)
        yield listing.url(query | {"reverse": "true"})
        if token := middle_token(api, listing, query):
            yield listing.url(query | {"next_token": token})


def median_ms(api: Api, url: str) -> float:
    waits: list[float] = []
    while len(waits) < TRIES and sum(waits) < ENOUGH_SECONDS:
        asked = monotonic()
        api.request("GET", url)
        waits.append(monotonic() - asked)
    return median(waits) * 1000


def time_pages(testbed: Testbed, listings: Sequence[Listing]) -> None:
    api = testbed.api
    with testbed.phase("pages", lambda: f"it was at {listing.name}"):
        for listing in listings:
            if not api.get(listing.url({"per_page": 1})):
                raise BenchmarkError(f"{listing.path} is empty")
            worst, url = max((median_ms(api, url), url) for url in urls_of(api, listing))
            testbed.report.add(f"slowest page of {listing.name}", worst, "ms", PAGE_MS, url)
