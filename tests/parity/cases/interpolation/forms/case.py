"""Each form of reference, in each kind of place."""

from ..filling import Filler

FORMS = [
    "${node.datacenter}", "${node.region}", "${node.pool}", "${node.class}", "${node.unique.name}",
    "${node.unique.id}", "${attr.kernel.name}", "${NOMAD_DC}", "${NOMAD_ALLOC_INDEX}",
    "${NOMAD_TASK_NAME}", "${NOMAD_CPU_LIMIT}", "${NOMAD_META_key}", "${NOMAD_META_KEY}",
    "${NOMAD_META_a_b}", "${NOMAD_META_c.d}", "${WORD}", "${BLANK}", "${x-y}", "${p.q}",
    "${DOLLAR}", "${TZ}", "$WORD", "$$", "\\${NOMAD_DC}", "$${NOMAD_DC}", "$$${NOMAD_DC}", "%%{a}",
    "${ NOMAD_DC }", "${env.NOMAD_DC}", '${env["x-y"]}', '${node["datacenter"]}',
    '${attr["kernel"]["name"]}']
EXPRESSIONS = [
    "${1 + 1}", "${upper(WORD)}", '${WORD == "word" ? "a" : "b"}', "%{ if true }a%{ endif }"]
# Nomad reads a driver's config as HCL once more, and fails the task on each of these.
UNKNOWN = [
    "${absent}", "${NOMAD_ABSENT}", "${attr.absent}", "${meta.absent}", "${NOMAD_META_a-b}",
    "${x_y}", '${attr["kernel.name"]}', "${WORD:-other}", "${#WORD}", "${a${NOMAD_DC}}", "${",
    "${}", "%{a}"]


def run(case):
    filler, texts = Filler(case), FORMS + EXPRESSIONS + UNKNOWN
    case.observe("env", filler.env(texts))
    case.observe("meta", filler.meta(texts))
    case.observe("tags", filler.tags(texts))
    case.observe("arguments", filler.arguments(FORMS + EXPRESSIONS, UNKNOWN))
