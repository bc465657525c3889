"""What is invalid or not built is refused by name, and a refusal changes nothing."""

from harness.case import AgentCase
from harness.jobs import SECOND, job_file, reschedules, service, system, task, unplaceable

# The word that the refusal must contain, and where in the job file the feature goes.
NOT_BUILT = [
    ("multiregion", {"job": 'multiregion {\nregion "global" { count = 1 }\n}'}),
    ("connect", {"group": 'service {\nname = "web"\nconnect { native = true }\n}'}),
    ("csi", {"group": 'volume "data" {\ntype = "csi"\nsource = "data"\n}'}),
    ("consul", {"group": "consul {}"}),
    ("hg", {"task": 'artifact { source = "hg::http://127.0.0.1:1/repository" }'}),
    ("consul", {"task": "consul {}"}),
    ("tree", {"task": 'template {\ndata = "{{ tree `a` }}"\ndestination = "local/b"\n}'}),
]


class Refusals(AgentCase):
    def submit(self, job):
        return self.api.request("PUT", "/v1/jobs", {"Job": job})

    def test_features_not_built_are_read_then_refused(self):
        for name, parts in NOT_BUILT:
            with self.subTest(name):
                job = self.api.parse(job_file(**parts)).json()
                self.assert_refused(self.submit(job), name, 400)
        self.assertEqual(self.api.job_ids(), [])
        self.assertEqual(self.api.get("/v1/evaluations"), [])

    def test_update_and_migrate_are_stored(self):
        blocks = """
            update { max_parallel = 3 }
            migrate { max_parallel = 2 }
            count = 4
        """
        self.api.register(self.api.parse(job_file(group=blocks)).json())
        (group,) = self.api.get("/v1/job/app")["TaskGroups"]
        self.assertEqual(group["Update"]["MaxParallel"], 3)
        self.assertEqual(group["Migrate"]["MaxParallel"], 2)

    def test_invalid_job_leaves_the_stored_one(self):
        self.api.wait_for_eval(self.api.register(unplaceable()))
        before = self.api.get("/v1/job/app/versions")
        for mention, job in (
            ("group", service() | {"TaskGroups": []}),
            ("priority", service() | {"Priority": 1000}),
            ("count", service(Count=-1)),
            ("main", service(task(), task())),
            ("driver", service(task(Driver=""))),
            ("command", service(task(Config={}))),
            ("leader", service(task(Leader=True), task(name="other", Leader=True))),
            ("SIGABSENT", service(task(KillSignal="SIGABSENT"))),
            ("count", system(Count=2)),
            ("reschedule", system(ReschedulePolicy=reschedules(1))),
            ("5s", service(ReschedulePolicy=reschedules(1) | {"Delay": SECOND})),
            ("weight", service(Spreads=[{"Attribute": "${node.datacenter}", "Weight": 101}])),
            ("absent", service() | {"Namespace": "absent"}),
            ("absent", service() | {"NodePool": "absent"}),
        ):
            with self.subTest(mention):
                self.assert_refused(self.submit(job | {"Datacenters": ["nowhere"]}), mention, 400)
        self.assertEqual(self.api.get("/v1/job/app/versions"), before)

    def test_validate_answers_200_with_the_errors(self):
        result = self.api.put("/v1/validate/job", {"Job": service(Count=-1)})
        self.assertIn("count", str(result["ValidationErrors"]).lower())
