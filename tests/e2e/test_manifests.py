"""Reading manifests: the forms of YAML, errors, refusals, warnings and limits."""

import json
import os
import re
import time
from pathlib import Path

from harness.case import SLACK_SECONDS
from harness.cluster import ClusterCase
from harness.job_sets import container, job_set, job_spec, plain_job, pod, replicated
from harness.waiting import wait_until

POD = "spec.replicatedJobs[0].template.spec.template.spec"

CLEAN = """\
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
spec:
  replicatedJobs:
  - name: leader
    template:
      spec:
        backoffLimit: 0
        template:
          spec:
            containers:
            - name: main
              image: trainer:1
              args:
              - |
                echo "é # text"
                lead
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
  - name: workers
    replicas: 2
    template:
      spec:
        parallelism: 3
        completions: 3
        backoffLimit: 0
        template:
          spec:
            containers:
            - name: main
              image: trainer:1
              args:
              - work
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
"""

TERSE = """\
%YAML 1.1
# A comment before the document.
--- # And one on its marker.
kind: "JobSet"
apiVersion: 'jobset.x-k8s.io/v1alpha2'
metadata: {name: train, labels: ~}

spec:
    replicatedJobs:
        -   name: leader   # Trailing.
            template:
                spec: &job
                    backoffLimit: 0
                    template:
                        spec:
                            containers:
                                - &main
                                  name: main
                                  image: !!str trainer:1
                                  args: ["echo \\"\\u00e9 # text\\"\\nlead\\n"]
                                  env:
                                  resources: {requests: {cpu: 0.5, memory: 1024Mi}}
# At the margin.
        -   name: workers
            replicas: 2
            template:
                spec:
                    parallelism: &width 3
                    completions: *width
                    template: {spec: {containers: [{args: [work], <<: [*main]}]}}
                    <<: *job
...
"""

# CLEAN, as `kubectl get -o yaml` prints it.
FROM_KUBECTL = """\
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"jobset.x-k8s.io/v1alpha2","kind":"JobSet","metadata":{"name":"train"}}
  creationTimestamp: "2026-01-02T03:04:05Z"
  generation: 1
  managedFields:
  - apiVersion: jobset.x-k8s.io/v1alpha2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:replicatedJobs:
          k:{"name":"leader"}: {}
    manager: kubectl-client-side-apply
    operation: Update
  name: train
  namespace: default
  resourceVersion: "4711"
  uid: 0b1c2d3e-0000-4000-8000-0123456789ab
spec:
  managedBy: jobset.sigs.k8s.io/jobset-controller
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  replicatedJobs:
  - groupName: default
    name: leader
    replicas: 1
    template:
      metadata: {}
      spec:
        backoffLimit: 0
        completionMode: Indexed
        template:
          metadata:
            creationTimestamp: null
          spec:
            containers:
            - args:
              - |
                echo "é # text"
                lead
              image: trainer:1
              imagePullPolicy: IfNotPresent
              name: main
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
            dnsPolicy: ClusterFirst
            restartPolicy: OnFailure
            schedulerName: default-scheduler
            securityContext: {}
            terminationGracePeriodSeconds: 30
  - groupName: default
    name: workers
    replicas: 2
    template:
      metadata: {}
      spec:
        backoffLimit: 0
        completionMode: Indexed
        completions: 3
        parallelism: 3
        template:
          metadata: {}
          spec:
            containers:
            - args:
              - work
              image: trainer:1
              name: main
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
            restartPolicy: OnFailure
  startupPolicy:
    startupPolicyOrder: AnyOrder
  successPolicy:
    operator: All
status:
  conditions:
  - lastTransitionTime: "2026-01-02T03:14:05Z"
    message: jobset completed successfully
    reason: AllJobsCompleted
    status: "True"
    type: Completed
  replicatedJobsStatus:
  - {active: 0, failed: 0, name: leader, ready: 0, succeeded: 1, suspended: 0}
  restarts: 2
  terminalState: Completed
"""

JOB_FROM_KUBECTL = """\
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: "2026-01-02T03:04:05Z"
  labels: &labels
    batch.kubernetes.io/controller-uid: 0b1c2d3e-0000-4000-8000-0123456789ab
    batch.kubernetes.io/job-name: digits
    job-name: digits
  name: digits
  namespace: default
spec:
  backoffLimit: 4
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  selector:
    matchLabels:
      batch.kubernetes.io/controller-uid: 0b1c2d3e-0000-4000-8000-0123456789ab
  suspend: false
  template:
    metadata:
      creationTimestamp: null
      labels: *labels
    spec:
      containers:
      - {image: "digits:1", imagePullPolicy: IfNotPresent, name: digits, resources: {}}
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  startTime: "2026-01-02T03:04:05Z"
  succeeded: 1
  uncountedTerminatedPods: {}
"""

# Each comment holds the path of the error that its line must get.
FAULTY = """\
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: faulty
spec:
  ttlSecondsAfterFinished: -1  # spec.ttlSecondsAfterFinished
  successPolicy:
    targetReplicatedJobs:
    - workers
    - wrokers  # spec.successPolicy.targetReplicatedJobs[1]
  failurePolicy:
    rules:
    - action: Explode  # spec.failurePolicy.rules[0].action
  coordinator:
    replicatedJob: workers
    jobIndex: 1  # spec.coordinator.jobIndex
  replicatedJobs:
  - name: workers
    template:
      spec:
        backofLimit: 0  # spec.replicatedJobs[0].template.spec.backofLimit
        template:
          spec:
            restartPolicy: Always  # POD.restartPolicy
            containers:
            - name: main  # POD.containers[0].image
              args: ["ééééééééééééééééééééééééééééééééééééééééé"]
              resources:
                limits:
                  memory: 1GB  # POD.containers[0].resources.limits.memory
---
apiVersion: batch/v1
kind: Job
metadata:
  name: Capital  # metadata.name
spec:
  parallelism: two  # spec.parallelism
  template:
    spec:
      restartPolicy: Never
      containers: []  # spec.template.spec.containers
""".replace("POD", POD)

FAULTY_HCL = """\
jobset "report" {
  failure_policy {
    rule "fatal" {
      action = "Explode"  # Explode
    }
  }
  job "extract" {
    depends_on "publish" {}  # listed before
    group "g" {
      task "t" {
        driver = "raw_exec"
        config { command = "/bin/true" }
      }
    }
  }
  job "publish" {
    type = "service"  # batch
    group "g" {
      count = -1  # count
      task "t" {
        driver = "raw_exec"
        config { command = "/bin/true" }
      }
    }
  }
}
"""


def as_list(*documents):
    items = ("- " + text.replace("\n", "\n  ").rstrip(" ") for text in documents)
    return f"apiVersion: v1\nitems:\n{''.join(items)}kind: List\nmetadata:\n  resourceVersion: ''\n"


def errors_in(text):
    """The line and the message of each."""
    return [(int(line), rest) for line, rest in re.findall(r":(\d+)(?::\d+)?: error: (.*)", text)]


def comments_in(text):
    lines = enumerate(text.splitlines(), 1)
    return [(number, line.partition("  # ")[2]) for number, line in lines if "  # " in line]


def set_of(pod_spec, **fields):
    return job_set(replicated("work", pod_spec), **fields)


class ManifestCase(ClusterCase):
    """Has no real node, so nothing is run and no image is pulled."""

    def validate(self, text, name="set.yaml", code=0):
        return self.drover("jobset", "validate", self.sandbox.write(name, text), code=code).text

    def refused_paths(self, manifest):
        reply = self.sets.offer(manifest)
        self.assert_refused(reply, status=400)
        return [message.partition(": ")[0] for _, message in errors_in(reply.text)]


class Forms(ManifestCase):
    def children_of(self, text):
        """What the file's set becomes, on a server that has no other."""
        self.assertFalse(self.sets.submit(text)["Warnings"])
        wait_until(lambda: len(self.api.job_ids()) == 3, "three children")
        found = {name: self.api.get(f"/v1/job/{name}")["TaskGroups"] for name in self.api.job_ids()}
        self.assertEqual(self.sets.status("train")["restarts"], 0)
        self.sets.delete("train")
        wait_until(lambda: not self.api.job_ids(), "the children to go")
        return found

    def test_all_read_as_clean_yaml_does(self):
        expected = self.children_of(CLEAN)
        (task,) = expected["train-leader-0"][0]["Tasks"]
        self.assertEqual(task["Config"]["args"], ['echo "é # text"\nlead\n'])
        self.assertEqual((task["Resources"]["CPU"], task["Resources"]["MemoryMB"]), (500, 1024))
        self.assertEqual(expected["train-workers-1"][0]["Count"], 3)

        self.sets.submit(CLEAN)
        from_get = self.sets.get("train")
        self.sets.delete("train")
        for form, text in {
            "anchors, merges, comments and flow style": TERSE,
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "BOM and CRLF": "\ufeff" + TERSE.replace("\n", "\r\n"),
            "no last newline": CLEAN.rstrip(),
            "empty documents": f"---\n# Source: chart\n---\n{CLEAN}---\n\n---\n",
            "kubectl": FROM_KUBECTL,
            "kubectl's list": as_list(FROM_KUBECTL),
            "what GET gave": json.dumps(from_get),
            "JSON with tabs": json.dumps(from_get, indent="\t", ensure_ascii=False),
        }.items():
            with self.subTest(form):
                self.assertEqual(self.children_of(text), expected)

    def test_several_documents_are_taken_together_or_not_at_all(self):
        elsewhere = CLEAN.replace("name: train", "name: other\n  namespace: absent")
        self.assert_refused(self.sets.offer(f"{CLEAN}---\n{elsewhere}"), "absent")
        self.assert_refused(self.sets.offer(f"{CLEAN}---\n{CLEAN}"), "train")
        self.assertEqual(self.sets.names(namespace="*"), [])
        self.drover("jobset", "run", "-", stdin=f"{CLEAN}---\n{JOB_FROM_KUBECTL}")
        self.assertCountEqual(self.sets.names(), ["train", "digits"])
        wait_until(lambda: "digits-job-0" in self.api.job_ids(), "the Job's child")

    def test_what_get_gives_can_be_put_back(self):
        for name, text in (("train", CLEAN), ("digits", JOB_FROM_KUBECTL)):
            with self.subTest(name):
                (first,) = self.sets.submit(text)["JobSets"]
                edited = self.sets.get(name)
                edited["spec"]["ttlSecondsAfterFinished"] = 77
                self.assertEqual(self.sets.submit(edited)["JobSets"], [first | {"TTLSeconds": 77}])
                self.assertEqual(self.sets.get(name)["spec"], edited["spec"])

    def test_text_that_looks_like_something_else_stays_as_written(self):
        words = ["1.10", "010", "0x1F", "1e3", "no", "True", "2026-01-02", "12:30", "1_000", "-0"]
        self.sets.submit(CLEAN.replace("- work\n", f"  [{', '.join(words)}]\n"))
        wait_until(lambda: "train-workers-0" in self.api.job_ids(), "the child")
        (task,) = self.api.get("/v1/job/train-workers-0")["TaskGroups"][0]["Tasks"]
        self.assertEqual(task["Config"]["args"], words)


class Errors(ManifestCase):
    def test_all_come_together_with_line_and_path(self):
        for form, text in (("plain", FAULTY), ("Windows", "\ufeff" + FAULTY.replace("\n", "\r\n"))):
            with self.subTest(form):
                output = self.validate(text, code=1)
                found = [(line, rest.partition(": ")[0]) for line, rest in errors_in(output)]
                self.assertEqual(found, comments_in(FAULTY), output)
                self.assertIn("set.yaml:6", output)
                self.assertIn('"backoffLimit"', output)
        self.assertEqual(self.refused_paths(FAULTY), [path for _, path in comments_in(FAULTY)])
        self.assertEqual(self.sets.names(), [])

    def test_broken_yaml(self):
        for line, old, new in (
            (4, "  name: train", "\tname: train"),
            (5, "  name: train", "  name: train\n  name: again"),
            (10, "backoffLimit: 0", "backoffLimit: *absent"),
            (15, "image: trainer:1", "image: trainer: 1"),
            (15, "image: trainer:1", "image: !Ref trainer"),
        ):
            with self.subTest(new):
                output = self.validate(CLEAN.replace(old, new, 1), code=1)
                self.assertEqual([number for number, _ in errors_in(output)], [line], output)
        self.assertIn("Invalid YAML", self.validate(f'{CLEAN}{" " * 14}workingDir: "/a\n', code=1))
        self.assertIn("no JobSet or Job", self.validate("# Nothing.\n", code=1))

    def test_hcl_errors_are_at_their_lines(self):
        output = self.validate(FAULTY_HCL, "set.hcl", code=1)
        found = errors_in(output)
        for line, mention in comments_in(FAULTY_HCL):
            with self.subTest(mention):
                here = " ".join(text for number, text in found if number == line)
                self.assertIn(mention.lower(), here.lower(), output)

    def test_what_is_not_built_is_refused_by_its_path(self):
        secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "key"}}}
        in_container = {
            "env": [secret],
            "envFrom": [{"configMapRef": {"name": "settings"}}],
            "lifecycle": {"preStop": {"exec": {"command": ["true"]}}},
            "volumeMounts": [{"name": "data", "mountPath": "/data", "subPath": "part"}],
            "readinessProbe": {"grpc": {"port": 9000}},
        }
        manifest = set_of(
            pod(container(**in_container), runtimeClassName="docker",
                affinity={"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": []}},
                imagePullSecrets=[{"name": "registry"}], schedulingGroup={"podGroupName": "group"},
                volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]),
            managedBy="example.test/controller", volumeClaimPolicies=[{"templates": []}],
            failurePolicy={"restartStrategy": "InPlaceRestart"})
        self.assertCountEqual(self.refused_paths(manifest), [
            "spec.managedBy", "spec.volumeClaimPolicies", "spec.failurePolicy.restartStrategy",
            f"{POD}.affinity", f"{POD}.imagePullSecrets", f"{POD}.schedulingGroup",
            f"{POD}.volumes[0].persistentVolumeClaim",
            *(f"{POD}.containers[0].{path}" for path in (
                "env[0].valueFrom.secretKeyRef", "envFrom", "lifecycle", "volumeMounts[0].subPath",
                "readinessProbe.grpc"))])
        mounting = pod(container(volumeMounts=[{"name": "claimed", "mountPath": "/data"}]),
                       runtimeClassName="docker")
        for claims, path in (([{"templates": []}], "spec.volumeClaimPolicies"),
                             (False, f"{POD}.containers[0].volumeMounts[0].name")):
            self.assertEqual(
                self.refused_paths(set_of(mounting, volumeClaimPolicies=claims)), [path])
        service = "apiVersion: v1\nkind: Service\nmetadata: {name: train}\n"
        self.assertEqual(self.refused_paths(f"{CLEAN}---\n{service}"), ["kind"])
        self.assertEqual(self.refused_paths(CLEAN.replace("v1alpha2", "v1alpha1")), ["apiVersion"])

    def test_what_kubernetes_refuses_is_refused(self):
        def changed(**fields):
            return plain_job() | {"spec": job_spec(pod(), 2, **fields)}

        work, later = replicated("work"), replicated("later", after={"work": "Ready"})
        exits = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [1]}}]}
        for path, manifest in (
            ("spec.replicatedJobs[1].name", job_set(work, work)),
            ("spec.replicatedJobs[0].name", job_set(replicated("w" * 52))),
            ("spec.replicatedJobs[0].dependsOn[0]", job_set(later, work)),
            ("spec.replicatedJobs[1].dependsOn",
             job_set(work, later, startupPolicy={"startupPolicyOrder": "InOrder"})),
            ("spec.network.subdomain", job_set(work, network={"subdomain": "Not.A.Label"})),
            ("spec.completions", changed(completionMode="Indexed", completions=None)),
            ("spec.backoffLimitPerIndex", changed(backoffLimitPerIndex=1)),
            ("spec.podFailurePolicy",
             plain_job(pod(restartPolicy="OnFailure"), podFailurePolicy=exits)),
            ("spec.template.spec.restartPolicy", plain_job(pod(restartPolicy=None))),
            (f"{POD}.containers[1].name", set_of(pod(container(), container()))),
        ):
            with self.subTest(path):
                self.assertEqual(self.refused_paths(manifest), [path])

    def test_identity_is_judged_for_each_container(self):
        def with_users(of_pod, of_container):
            main = container(securityContext={"runAsUser": of_container})
            context = {"runAsNonRoot": True, "runAsUser": of_pod}
            return plain_job(pod(main, runtimeClassName="docker", securityContext=context))

        self.assert_refused(self.sets.offer(with_users(1000, 0)), "runAsNonRoot")
        self.sets.submit(with_users(None, 1000))

    def test_warnings(self):
        self.start_client(client='max_kill_timeout = "20s"')
        fields = (
            "serviceAccountName: trainer", "terminationGracePeriodSeconds: 25",
            "runtimeClassName: raw_exec", "containers:", "- command: [echo]", "  name: main")
        indent = "\n" + " " * 12
        text = CLEAN.replace(f"containers:{indent}- name: main", indent.join(fields), 1)
        # This node is real, so nothing may run on it or change its network.
        text = text.replace("spec:\n", "spec:\n  suspend: true\n", 1)
        text += f"{indent[1:]}hostNetwork: true\n"
        path = self.sandbox.write("set.yaml", text)
        for command in ("validate", "run"):
            with self.subTest(command):
                output = self.drover("jobset", command, path).text
                self.assertIn(f"set.yaml:14: {POD}.serviceAccountName", output)
                self.assertRegex(output, r"GracePeriodSeconds 25s.* 20s.*max_kill_timeout")
                self.assertEqual(self.sets.names(), ["train"] if command == "run" else [])


class Limits(ManifestCase):
    def test_each_refuses_at_once(self):
        bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
            f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12))
        doubling = [{"name": "V0", "value": "x"}] + [
            {"name": f"V{n}", "value": f"$(V{n - 1})$(V{n - 1})"} for n in range(1, 60)]
        noisy = job_set({"name": "work", "template": {}})
        noisy["metadata"] |= {f"key{n}": "x" for n in range(150)}
        for mention, manifest in (
            ("limit of 8.0 MiB", bomb),
            ("nesting limit of 64", "[" * 100_000),
            ("limit of 2.0 MiB", CLEAN + "#" * 2**21),
            ("limit of 100 documents", "---\n".join([CLEAN] * 101)),
            ("limit of 10000", job_set(replicated("work", replicas=2**31 - 1))),
            ("replicas x parallelism", job_set(replicated("work", count=100_000, replicas=10_000))),
            ("replicas x completions",
             job_set(replicated("work", replicas=11, completions=100_000))),
            ("enableDNSHostnames",
             job_set(replicated("work", pod(runtimeClassName="docker"), count=20_001))),
            ("limit of 128 MiB", job_set(replicated("work", "#" * 100_000, replicas=2000))),
            ("unknown field", noisy),
            ("limit of 256 KiB", set_of(pod(container(env=doubling)))),
        ):
            with self.subTest(mention):
                began = time.monotonic()
                self.assert_refused(self.sets.offer(manifest), mention)
                self.assertLess(time.monotonic() - began, SLACK_SECONDS)

    def test_largest_set_is_valid(self):
        largest = job_set(
            replicated("work", count=10, replicas=10_000, completions=100),
            network={"enableDNSHostnames": False})
        self.assertEqual(self.api.put("/v1/validate/jobset", largest)["JobSets"][0]["Name"], "set")


# The variable names a folder of the JobSet project's examples, which are not in this repository.
if os.environ.get("JOBSET_EXAMPLES"):
    class Upstream(ManifestCase):
        NOT_BUILT = {"single-pvc.yaml": "spec.volumeClaimPolicies"}

        def test_examples(self):
            for pool in ("a", "b", "c"):
                self.start_fleet(4, pool, meta={"cloud.google.com/gke-nodepool": pool})
            paths = sorted(Path(os.environ["JOBSET_EXAMPLES"]).glob("*.yaml"))
            self.assertTrue(paths, "JOBSET_EXAMPLES must name a folder of manifests")
            for path in paths:
                with self.subTest(path.name):
                    if path.name in self.NOT_BUILT:
                        self.assertEqual(
                            self.refused_paths(path.read_text()), [self.NOT_BUILT[path.name]])
                    else:
                        self.assert_placed(path.read_text())

        def assert_placed(self, text):
            """Fake members never end, so a job may wait for another's completion."""
            def is_settled(status):
                states = {job["state"] for job in status["jobs"]}
                return "Ready" in states and states <= allowed

            allowed = {"Ready", "Waiting"} if "status: Complete" in text else {"Ready"}
            (taken,) = self.sets.submit(text)["JobSets"]
            self.sets.wait_for(is_settled, "the placement", taken["Name"])
            self.sets.delete(taken["Name"])
