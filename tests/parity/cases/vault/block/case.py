"""How the job's vault block is inherited, parsed and stored, and what it asks of a node."""

from ..common import WITH_VAULT

CLUSTER = WITH_VAULT


def of_tasks(job, key):
    return {task["Name"]: task[key] for group in job["TaskGroups"] for task in group["Tasks"]}


def vault_blocks(job):
    return {
        name: {key: value for key, value in block.items() if value}
        for name, block in of_tasks(job, "Vault").items()}


def run(case):
    source = (case.folder / "job.nomad.hcl").read_text()
    # Only Nomad Enterprise would register these two.
    elsewhere = source.replace('= "default"', '= "other"').replace('= ""', '= "team"')
    case.observe("parsed", vault_blocks(case.api.parse(elsewhere).json()))

    stored = case.api.get(f"/v1/job/{case.submit()}")
    case.observe("stored", vault_blocks(stored))
    case.observe("identities", of_tasks(stored, "Identities"))
    case.observe("constraints on Vault", {
        group["Name"]: [each for each in group["Constraints"] or [] if "vault" in each["LTarget"]]
        for group in stored["TaskGroups"]})

    about = case.vault.request("GET", "sys/seal-status").json()
    for key in "version", "cluster_name":
        case.alias(about[key], key)

    def attributes():
        found = case.api.node()["Attributes"]
        return {name: value for name, value in found.items() if name.startswith("vault.")}

    case.observe("attributes", case.wait_until(attributes, "the node to see Vault"))
