"""What the catalog lists for a job's services, until it is stopped."""

PREFIX = "catalog-instances"


def run(case):
    def listed():
        services = [each for space in case.api.get("/v1/services") for each in space["Services"]]
        return {
            each["ServiceName"]: sorted(each["Tags"] or [])
            for each in services if each["ServiceName"].startswith(PREFIX)}

    case.start()
    case.wait_until(lambda: len(listed()) == 5, lambda: f"five services in {listed()}")
    case.observe("tags", listed())
    for name in listed():
        (instance,) = case.api.instances(name)
        case.observe(name, {k: v for k, v in instance.items() if not k.endswith("Index")})
    case.api.stop(PREFIX)
    case.wait_until(lambda: not listed(), "the services' withdrawal")
    case.observe("once stopped", case.api.instances(f"{PREFIX}-group"))
