"""The commands on namespaces and variables."""

from ...api.answers import each, only
from ..shell import Shell

SPACE = "cli-variables"
TEMPLATE = "-out go-template -template"


def run(case):
    shell = Shell(case, NOMAD_NAMESPACE=SPACE)
    shell.write("space.hcl", f'name = "{SPACE}"\ndescription = "Filed"\nmeta {{ a = "b" }}\n')
    shell.code(f"namespace apply -description Named {SPACE}", "namespace apply space.hcl",
               "namespace apply 'a b'", "namespace apply", "namespace status cli-none")
    shell.shows("namespace status", SPACE, "{{.Description}} {{.Meta.a}}", dict)
    shell.shows("namespace list", "", '{{range .}}{{if eq .Name "default"}}yes{{end}}{{end}}',
                lambda found: SPACE in each("Name")(found))

    shell.json("var list -out json", when="empty")
    made = shell.json("var put -out json a/one key=value")
    shell.write("value", "from a file\n")
    shell.write("spec.hcl", 'path = "b"\nitems { key = "specified" }\n')
    shell.code(
        "var put a/one key=again", "var put -check-index 1 a/one key=again", "var put a/two",
        "var put a.b key=value", "var put a/two key=@value", "var put @spec.hcl")
    shell.note("at its index", shell.run(
        f"var put -check-index {made['ModifyIndex']} a/one key=again").code)
    shell.code("var put -in json c -", stdin='{"Items": {"key": "piped"}}')
    shell.json("var get a/one")
    shell.json("var list", each("Path"))
    shell.json("var list -out json a/o")
    shell.json("var list -out json -per-page 1", lambda found: sorted(found) if isinstance(
        found, dict) else only("Path")(found))
    shell.text(
        *(f"var get -item key {path}" for path in ("a/one", "a/two", "b", "c", "none")),
        "var get -item none a/one", "var list -out terse a",
        f"var get {TEMPLATE} '{{{{.Path}}}}={{{{.Items.key}}}}' a/one",
        f"var list {TEMPLATE} '{{{{range .}}}}{{{{.Path}}}} {{{{end}}}}'",
        f"var put -force {TEMPLATE} '{{{{.Items}}}}' c a=1 b=2", "var get -template x a/one")
    shell.code(f"namespace delete {SPACE}", when="in use")
    shell.code("var purge -check-index 1 b", *(
        f"var purge {path}" for path in ("a/one", "a/two", "b", "c", "none")))
    shell.code(f"namespace delete {SPACE}", "namespace delete cli-none", "namespace delete default")
