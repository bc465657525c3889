"""Meta that refers to meta, and env that refers to env.

Nomad fills in such a reference only if it happens to meet the other entry first. With this many
links it never fills in all.
"""

from ...templates.trials import SHOW_ENVIRONMENT, Trials, task

LINKS = 40


def chain(prefix):
    """Each entry refers to another, and the names sort in neither that order nor its reverse."""
    names = [f"L{number * 17 % LINKS}" for number in range(LINKS)]
    return dict(zip(names, ["end", *(f"${{{prefix}{name}}}" for name in names[:-1])]))


def run(case):
    meta = chain("NOMAD_META_") | {"OWN": "a ${NOMAD_META_OWN}"}
    env = chain("") | {"OWN": "a ${OWN}", "TZ": "${TZ}0"}
    found, = Trials(case).environments([task(SHOW_ENVIRONMENT, Meta=meta, Env=env)])
    for block, prefix in ("meta", "NOMAD_META_"), ("env", ""):
        values = {found[prefix + name] for name in chain(prefix)}
        case.observe(block, {
            "all are filled in": values == {"end"},
            "other values": sorted(values - set(chain(prefix).values())),
            "a reference to itself": found[prefix + "OWN"]})
    case.observe("a reference to the agent's variable of the same name", found["TZ"])
