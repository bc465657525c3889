"""Builds Kubernetes objects."""

EXIT_SECONDS = "e2e/exit-seconds"


def item(version, kind, name, spec, **metadata):
    metadata = {"name": name, "namespace": "default"} | metadata
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}


def node(name, instance):
    return item("v1", "Node", name, {"providerID": f"aws:///eu-west-1a/{instance}"}, namespace="")


def pod(name, on="", *, exits_after=0, grace=30, annotations=None, **metadata):
    """Once told to stop, it takes `exits_after` seconds. Its label `app` is its name."""
    spec = {
        "nodeName": on, "terminationGracePeriodSeconds": grace,
        "containers": [{"name": "main", "image": "none"}],
    }
    annotations = {EXIT_SECONDS: str(exits_after)} | (annotations or {})
    return item("v1", "Pod", name, spec, labels={"app": name}, annotations=annotations, **metadata)


def owner(kind):
    return [{"apiVersion": "apps/v1", "kind": kind, "name": "x", "uid": "x", "controller": True}]


def replica_set(name, count, **options):
    model = pod(name, **options)
    metadata = {key: model["metadata"][key] for key in ("labels", "annotations")}
    return item("apps/v1", "ReplicaSet", name, {
        "replicas": count, "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": metadata, "spec": model["spec"]},
    })


def budget(name, app, minimum):
    spec = {"selector": {"matchLabels": {"app": app}}, "minAvailable": minimum}
    return item("policy/v1", "PodDisruptionBudget", name, spec)
