"""`drover lifecycle serve`, and an AWS for it to talk to, whatever the kind of cluster."""

from .agent import Daemon, drover_binary
from .api import Api
from .autoscaling import AutoScaling
from .aws import Moto, MotoQueue, example_policy
from .aws_wire import KEYS, REGION
from .balancers import Balancers
from .sandbox import LOOPBACK
from .sqs import QUEUE, Queue
from .waiting import PATIENCE_SECONDS, wait_until

METRIC_PREFIX = "lifecycle_manager_"


def isolated(env, home, nowhere):
    """`env` with no way to a real AWS or Kubernetes. `nowhere` is a URL that refuses.

    `home` hides the user's ~/.aws. A service with no stand-in, such as EC2, is `nowhere`.
    """
    kept = {
        name: value for name, value in env.items()
        if not name.startswith(("AWS_", "KUBE", "XDG_")) and not name.lower().endswith("_proxy")}
    return kept | {
        "HOME": str(home), "AWS_ENDPOINT_URL": nowhere,
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": nowhere, "AWS_EC2_METADATA_DISABLED": "true"}


def endpoints(queue, autoscaling, balancers):
    return {
        "AWS_ENDPOINT_URL_SQS": queue.url,
        "AWS_ENDPOINT_URL_AUTO_SCALING": autoscaling.url,
        "AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING": balancers.url,
        "AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING_V2": balancers.url,
    }


def as_flags(**flags):
    """None leaves a flag out."""
    return [
        f"--{name.replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in flags.items() if value is not None]


class Handler(Daemon):
    """`env` is added to the sandbox's. Other keyword arguments are the command's flags."""

    is_server = False

    def __init__(self, sandbox, name, env, **flags):
        in_pod = "KUBERNETES_SERVICE_HOST" in env
        if not (flags.get("address") or flags.get("local_mode") or in_pod):
            raise ValueError("a handler must be told of the test's own cluster")
        self.api = Api(sandbox.reserve_port())
        self.address = f"{LOOPBACK}:{self.api.port}"
        self.data_dir = sandbox.path / name
        defaults = {
            "region": REGION, "queue_name": QUEUE, "data_dir": self.data_dir,
            "metrics_address": self.address}
        super().__init__(sandbox, name, [
            "env", *(f"{key}={value}" for key, value in env.items()),
            drover_binary(), "lifecycle", "serve", *as_flags(**defaults | flags)])

    def ready(self):
        return self.api.request("GET", "/healthz").status == 200

    def close(self):
        self.thaw()
        if self.running():
            self.terminate()

    def status(self):
        return self.api.get("/status")

    def entry(self, instance_id, kind="hook"):
        """Empty if there is none."""
        wanted = {"InstanceID": instance_id, "Kind": kind}
        return next((entry for entry in self.status() if wanted.items() <= entry.items()), {})

    def wait_for(self, instance_id, step, kind="hook", timeout=PATIENCE_SECONDS, **fields):
        """Waits until the instance's entry is at the step and has these fields, and returns it."""
        def matching():
            entry = self.entry(instance_id, kind)
            return entry if (fields | {"Step": step}).items() <= entry.items() else None

        return wait_until(
            matching, lambda: f"{instance_id} {step} {fields}: {self.status()}", timeout)

    def metrics(self):
        """By their names, less the prefix."""
        lines = self.api.request("GET", "/metrics").text.splitlines()
        samples = (line.split() for line in lines if line.startswith(METRIC_PREFIX))
        return {name.removeprefix(METRIC_PREFIX): float(value) for name, value in samples}

    def wait_for_metrics(self, **values):
        wait_until(
            lambda: values.items() <= self.metrics().items(), lambda: f"{values}: {self.metrics()}")


class HoldsHooks:
    """Gives a `Case` an `autoscaling` whose group has a hook, a `queue`, and `balancers`.

    `with_moto` has `self.moto` serve the last two, and gives handlers only the example's policy.
    """

    with_moto = False
    autoscaling = None

    def cluster_flags(self):
        """The flags that point a handler at the test's cluster."""
        raise NotImplementedError

    def setUp(self):
        super().setUp()
        self.nowhere = Api(self.sandbox.reserve_port()).address
        self.sandbox.env = isolated(self.sandbox.env, self.sandbox.path / "home", self.nowhere)
        if self.with_moto:
            self.start_moto()
            self.queue, self.balancers = MotoQueue(self.moto), self.moto
            self.keys = self.moto.add_user("handler", example_policy())
        else:
            self.queue, self.balancers = self.closing(Queue()), self.closing(Balancers())
            self.keys = KEYS
        self.autoscaling = self.closing(AutoScaling(self.queue.send))
        self.autoscaling.keys = [self.keys]
        self.autoscaling.put_hook()
        self.sandbox.env |= endpoints(self.queue, self.autoscaling, self.balancers)

    def closing(self, thing):
        self.addCleanup(thing.close)
        return thing

    def start_moto(self, **options):
        self.moto = Moto(self.sandbox, **options)
        self._daemons.append(self.moto)
        self.moto.start()
        self.sandbox.env["AWS_ENDPOINT_URL"] = self.moto.url

    def new_handler(self, name="handler", env=None, credentials=None, **flags):
        """`credentials` are variables to use instead of `self.keys`."""
        env = (self.keys.env if credentials is None else credentials) | (env or {})
        self._daemons.append(Handler(self.sandbox, name, env, **self.cluster_flags() | flags))
        return self.closing(self._daemons[-1])  # It ends while its AWS is still there.

    def start_handler(self, name="handler", **options):
        self.handler = self.new_handler(name, **options)
        self.handler.start()
        return self.handler

    def wait_for_empty_queue(self):
        wait_until(self.queue.is_empty, "the deletion of every message")

    def _keep_evidence(self):
        super()._keep_evidence()
        if self.autoscaling:
            instances = list(map(str, self.autoscaling.instances.values()))
            refused = [f"{c.action} {c.refusal}" for c in self.autoscaling.calls if c.refusal]
            self._evidence += f"instances: {instances[:10]}\nrefused: {refused[-10:]}\n"
