"""A list that is read a page at a time is the list that is read whole."""

import itertools

from harness.cluster import ClusterCase
from harness.job_sets import job_set, replicated
from harness.jobs import batch, service, sized, unplaceable
from harness.services import rolling
from harness.waiting import wait_until

# Ordered by namespace and then by id, which is not the order of "NAMESPACE.ID".
NAMESPACES = "a", "a-b", "default"
MOST_MISSES = 2000


def keys(records):
    return [(record["Namespace"], record["ID"]) for record in records]


class PagingCase(ClusterCase):
    def page(self, route, **query):
        """Its records, and the token of the next page or None."""
        reply = self.api.request("GET", route, **query)
        token = reply.headers["X-Nomad-NextToken"]
        return reply.json(), token and token.encode("latin-1")

    def pages(self, route, next_token="", **query):
        pages, seen = [], set()
        while next_token is not None:
            self.assertNotIn(next_token, seen, (route, query))
            seen.add(next_token)
            records, next_token = self.page(route, next_token=next_token, **query)
            pages.append(keys(records))
        return pages

    def assert_pages(self, route, expected, size=2, **query):
        """Whole and in full pages, in both directions."""
        self.assertTrue(expected, (route, query))
        for reverse, wanted in ("false", keys(expected)), ("true", keys(expected)[::-1]):
            query["reverse"] = reverse
            self.assertEqual(self.pages(route, **query), [wanted], (route, query))
            self.assertEqual(
                self.pages(route, per_page=size, **query),
                [wanted[i:i + size] for i in range(0, len(wanted), size)], (route, query))

    def add_namespaces(self):
        for name in NAMESPACES[:-1]:
            self.api.put(f"/v1/namespace/{name}", {"Name": name})


class Jobs(PagingCase):
    NAMES = "db", "web", "web.1", "web/é", "weba", "zoo"

    def setUp(self):
        super().setUp()
        self.add_namespaces()
        self.jobs = [{"Namespace": n, "ID": i} for n in NAMESPACES for i in self.NAMES]
        for job in reversed(self.jobs):
            self.api.register(unplaceable() | job)

    def test_across_namespaces(self):
        for namespace, prefix, other in itertools.product(("*", "a-b"), ("", "web"), ("", "weba")):
            expected = [
                job for job in self.jobs
                if namespace in ("*", job["Namespace"]) and job["ID"].startswith(prefix)
                and job["ID"] != other]
            query = {"filter": f'ID != "{other}"'} if other else {}
            self.assert_pages("/v1/jobs", expected, 1, namespace=namespace, prefix=prefix, **query)
        self.assert_pages("/v1/node/pool/default/jobs", self.jobs, 5, namespace="*")

    def test_the_tokens_job_or_its_whole_namespace_has_gone(self):
        def purge(*jobs):
            for job in jobs:
                self.api.stop(job["ID"], namespace=job["Namespace"], purge="true")

        def rest(**query):
            return sum(self.pages("/v1/jobs", namespace="*", per_page=4, **query), [])

        _, token = self.page("/v1/jobs", namespace="*", per_page=8)
        purge(self.jobs[8])
        self.assertEqual(rest(next_token=token), keys(self.jobs[9:]))
        self.assertEqual(rest(next_token=token, reverse="true"), keys(self.jobs[7::-1]))
        purge(*self.jobs[6:8], *self.jobs[9:12])
        self.api.put("/v1/system/gc")
        self.api.request("DELETE", "/v1/namespace/a-b").json()
        self.assertEqual(rest(next_token=token), keys(self.jobs[12:]))
        self.assertEqual(rest(next_token=token, reverse="true"), keys(self.jobs[5::-1]))


class Records(PagingCase):
    def setUp(self):
        super().setUp()
        self.start_fleet(1)
        self.add_namespaces()

    def everything(self, route):
        return self.api.get(route, namespace="*")

    def settle(self, running):
        def settled():
            statuses = [alloc["ClientStatus"] for alloc in self.everything("/v1/allocations")]
            deployments = {each["Status"] for each in self.everything("/v1/deployments")}
            evaluations = {each["Status"] for each in self.everything("/v1/evaluations")}
            return (statuses.count("running"), "pending" in {*statuses, *evaluations},
                    "running" in deployments) == (running, False, False)

        wait_until(settled, f"{running} running, and nothing under way")

    def test_allocations_evaluations_and_deployments(self):
        # Of 18 ids, at least two begin with the same digit.
        for number, namespace in itertools.product(range(6), NAMESPACES):
            self.api.register(rolling(name=f"app{number}") | {"Namespace": namespace})
        self.settle(18)
        for route in "/v1/allocations", "/v1/evaluations", "/v1/deployments":
            whole = self.everything(route)
            ages = [each["CreateIndex"] for each in whole]
            self.assertEqual((len(ages) >= 18, ages), (True, sorted(ages)))
            self.assert_pages(route, whole, 5, namespace="*")
            self.assert_pages(route, [e for e in whole if e["Namespace"] == "a"], namespace="a")
            self.assert_pages(
                route, [each for each in whole if each["JobID"] == "app3"], namespace="*",
                filter='JobID == "app3"')
            for digit in {each["ID"][0] for each in whole}:
                expected = sorted((e for e in whole if e["ID"][0] == digit), key=lambda e: e["ID"])
                self.assert_pages(route, expected, 1, namespace="*", prefix=digit.upper())
            self.assert_pages(route, whole[:1], namespace="*", prefix=whole[0]["ID"])

    def test_allocations_of_a_job_a_node_and_a_set_by_status(self):
        self.api.register(service(Count=5))
        self.sets.submit(job_set(replicated("worker", count=2, replicas=3)))
        self.settle(11)
        self.api.scale(2).json()
        self.sets.suspend()
        self.settle(2)
        self.sets.resume()
        self.settle(8)
        whole = self.api.get("/v1/allocations")
        for route, all_of_it in (
            ("/v1/allocations", whole),
            (f"/v1/node/{whole[0]['NodeID']}/allocations", whole),
            ("/v1/job/app/allocations", [each for each in whole if each["JobID"] == "app"]),
            ("/v1/jobset/set/allocations", [each for each in whole if each["JobID"] != "app"]),
        ):
            ended = [each for each in all_of_it if each["ClientStatus"] == "complete"]
            self.assert_pages(route, all_of_it, 4)
            self.assert_pages(route, all_of_it, 4, status="running,complete")
            self.assert_pages(route, ended, status="complete")
            self.assert_pages(route, ended, filter='ClientStatus == "complete"')
            self.assertEqual(self.pages(route, status="failed", per_page=1), [[]])
        self.assert_pages("/v1/job/app/evaluations", self.api.get("/v1/evaluations", job="app"), 1)

    def test_the_tokens_record_has_gone(self):
        for name in "first", "gone", "last":
            self.api.deploy(rolling(name=name))
        routes = "/v1/allocations", "/v1/evaluations", "/v1/deployments"
        tokens = {}
        for route in routes:
            place = [each["JobID"] for each in self.api.get(route)].index("gone")
            _, tokens[route] = self.page(route, per_page=place)
        self.api.stop("gone", purge="true")
        self.settle(2)
        self.api.put("/v1/system/gc")
        for route, (reverse, job) in itertools.product(
                routes, (("false", "last"), ("true", "first"))):
            rest = self.api.get(route, next_token=tokens[route], reverse=reverse)
            self.assertEqual({each["JobID"] for each in rest}, {job}, route)

    def test_a_filter_gives_up_on_a_page_but_not_on_the_list(self):
        count = MOST_MISSES + 50
        self.start_fleet(9, "more")
        self.api.register(batch(sized(cpu=1, memory=10), Count=count))
        wait_until(lambda: self.api.summary() == {"Running": count}, self.api.summary)
        route = "/v1/job/app/allocations"
        ends = [self.api.get(route, per_page=1, reverse=way)[0] for way in ("false", "true")]
        either = " or ".join(f'ID == "{alloc["ID"]}"' for alloc in ends)
        # A page also ends after a time, so a slow server sends empty ones between the two.
        pages = self.pages(route, per_page=10, filter=either)
        self.assertEqual([page for page in pages if page], [keys(ends[:1]), keys(ends[1:])])
        self.assertEqual(self.pages(route, filter=either), [keys(ends)])

    def test_mistakes_are_named(self):
        for query in {"status": "asleep"}, {"next_token": "asleep"}, {"per_page": "asleep"}:
            with self.subTest(query):
                self.assert_refused(self.api.request("GET", "/v1/allocations", **query), "asleep")
