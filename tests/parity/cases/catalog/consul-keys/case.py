"""Keys that Nomad only hands to Consul. Without one, all that shows is what it stores."""

from parity.harness.findings import stored_groups


def set_fields(block):
    return {key: value for key, value in block.items() if value}


def run(case):
    (service,) = stored_groups(case, case.submit())["group"]["Services"]
    for check in service.pop("Checks"):
        case.observe(f"check {check['Name']}", set_fields(check))
    service.pop("Identity", None)  # Nomad adds this for its own use with Consul.
    case.observe("service", set_fields(service))
    validation = case.cli("job", "validate", "-var=provider=nomad", "job.nomad.hcl")
    case.observe("valid without Consul", validation.code == 0)
