"""OIDC with a real Vault as the provider, by the API and by `login`."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from e2e.harness.api import Api
from e2e.harness.sign_in import VaultProvider, parameters
from e2e.harness.vault import Vault

from ...api.answers import Answers
from ...api.guarded import GUARDED
from ..office import CALLBACK, open_office, role, rule

CLUSTER = GUARDED
PAGE = "https://cluster.test/ui/settings/tokens"
RULES = [rule("ops", "ops in list.groups", "role"), rule("jobs", "value.user == bob")]
BROWSER = '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.url"\n'


class Flows:
    def __init__(self, case, office, provider):
        self.case, self.office, self.provider = case, office, provider
        self.config = provider.add_client("cluster")
        case.alias(self.config["OIDCClientID"], "client")
        self.method = self.add(self.config, Default=True)

    def add(self, config, **fields):
        return self.office.add_method(config, RULES, TokenNameFormat="${value.user}", **fields)

    def visit(self, method=None, user="ann", redirect=CALLBACK, **changes):
        """The body for complete-auth, after a visit with these changes to the address."""
        body, reply = self.office.begin(method or self.method, RedirectURI=redirect)
        answer = self.provider.authorize(reply.json()["AuthURL"], user, **changes)
        return body | {"Code": answer["code"], "State": answer["state"]}

    def note(self, what, body, exact=False):
        self.case.observe(what, self.office.complete(body, exact))

    def addresses(self):
        begin, states = self.office.begin, set()
        pkce = self.add(self.config | {"OIDCEnablePKCE": True})
        for what, method in ("the address", self.method), ("the address with PKCE", pkce):
            url = begin(method, ClientNonce=what)[1].json()["AuthURL"]
            query = parameters(url)
            states.add(query.pop("state"))
            query["code_challenge"] = len(query.get("code_challenge", ""))
            self.case.observe(what, query | {"path": urlsplit(url).path})
        self.case.observe("different states", len(states))
        self.case.observe("redirects that are allowed", {
            uri: begin(self.method, RedirectURI=uri)[1].status == 200 for uri in (
                CALLBACK, PAGE, f"{PAGE}/more", f"{PAGE}?a=b", PAGE.replace("https", "http"),
                PAGE.replace(".test", ".test:8443"), PAGE.replace(".test", ".test.other"),
                CALLBACK.replace("4649", "5000"), CALLBACK.replace("oidc", "other"))})
        for field in "AuthMethodName", "RedirectURI", "ClientNonce":
            reply = begin(self.method, **{field: ""})[1]
            self.case.observe(f"begin with no {field}", reply.status)
        self.case.observe("begin with an unknown method", begin("none")[1].status)

    def successes(self):
        Answers(self.case).put("the answer", "/v1/acl/oidc/complete-auth", self.visit())
        first, second = self.visit(), self.visit(user="bob", redirect=PAGE)
        self.note("the second of two at once", second)
        self.note("the first of two at once", first)
        self.note("a user whom no rule names", self.visit(user="eve"), exact=True)
        public = self.provider.add_client("public", client_type="public")
        for what, config in {
                "PKCE": self.config | {"OIDCEnablePKCE": True},
                "PKCE and no secret": public | {"OIDCEnablePKCE": True},
                "no userinfo": self.config | {"OIDCDisableUserInfo": True}}.items():
            self.note(f"with {what}", self.visit(self.add(config)))

    def failures(self):
        used = self.visit()
        self.note("a code's first use", used)
        self.note("a replay", used)
        self.note("a used code in a new request", self.visit() | {"Code": used["Code"]})
        self.note("another request's code", self.visit() | {"Code": self.visit()["Code"]})
        self.note("a wrong nonce at the provider", self.visit(nonce="other"))
        for field in "ClientNonce", "State", "Code":
            self.note(f"a wrong {field}", self.visit() | {field: "other"})
        for field in used:
            self.note(f"no {field}", self.visit() | {field: ""}, exact=True)
        for what, change in {
                "secret": {"OIDCClientSecret": "other"}, "audience": {"BoundAudiences": ["other"]},
                "algorithm": {"SigningAlgs": ["ES256"]}}.items():
            self.note(f"a method with another {what}", self.visit(self.add(self.config | change)))

    def command(self, what, *flags):
        """The case plays the browser."""
        case, browser = self.case, self.case.folder / "xdg-open"
        browser.write_text(BROWSER)
        browser.chmod(0o755)
        opened, env = browser.with_suffix(".url"), {"PATH": f"{case.folder}:/usr/bin:/bin"}
        opened.unlink(missing_ok=True)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(case.cli, "login", "-json", *flags, env=env)
            case.wait_until(lambda: opened.exists() or running.done(), "the browser")
            url = opened.read_text().strip()
            back = urlsplit(parameters(url)["redirect_uri"])
            answer = self.provider.authorize(url, "ann")
            Api(back.port, back.hostname).request("GET", back.path, **answer)
            result = running.result()
        may = self.office.may(result.json()) if result.code == 0 else None
        case.observe(what, {"code": result.code, "callback": back.geturl(), "may": may})


def run(case):
    vault = Vault(case.sandbox)
    vault.start()
    other_port = "localhost:5000"
    provider = VaultProvider(vault, CALLBACK, PAGE, f"http://{other_port}/oidc/callback")
    for user, group in ("ann", "ops"), ("bob", "dev"), ("eve", "guests"):
        provider.add_user(user, group)
    with open_office(case) as office:
        office.api.put("/v1/acl/role", role("ops", "nodes"))
        flows = Flows(case, office, provider)
        flows.addresses()
        flows.successes()
        flows.failures()
        flows.command("login")
        flows.command(
            "login on another port", f"-method={flows.method}", f"-oidc-callback-addr={other_port}")
        pending = flows.visit()
        vault.kill()
        flows.note("a provider that has gone", pending)
