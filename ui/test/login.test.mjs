import assert from "node:assert/strict";
import { after } from "node:test";
import { button, link, region, sees, seesTitle } from "./harness/locators.mjs";
import { CLIENT, Provider } from "./harness/provider.mjs";
import { suite } from "./harness/suite.mjs";

const provider = await Provider.start();
after(() => provider.stop());

async function prepare(cluster) {
  const Rules = 'namespace "default" { policy = "read" }';
  await cluster.put("acl/policy/read", { Name: "read", Rules });
  await cluster.put("acl/role", { Name: "readers", Policies: [{ Name: "read" }] });
  const oidc = {
    OIDCDiscoveryURL: provider.url,
    OIDCClientID: CLIENT,
    OIDCClientSecret: "secret",
    AllowedRedirectURIs: [`${cluster.url}/ui/settings/tokens`],
  };
  const methods = [
    ["company", "OIDC", oidc],
    ["pipeline", "JWT", { JWKSURL: `${provider.url}/keys`, BoundAudiences: [CLIENT] }],
  ];
  for (const [Name, Type, config] of methods) {
    await cluster.put("acl/auth-method", {
      Name,
      Type,
      Default: Type === "OIDC",
      TokenLocality: "local",
      TokenNameFormat: "${value.user} by ${auth_method_name}",
      MaxTokenTTL: "30m",
      Config: { ...config, ClaimMappings: { sub: "user" } },
    });
    const rule = { AuthMethod: Name, BindType: "role", BindName: "readers" };
    await cluster.put("acl/binding-rule", rule);
  }
}

const account = (page, name) => link(page, new RegExp(`^${name}`));
const stored = (page) =>
  page.evaluate(() => ({ tab: Object.keys(sessionStorage), browser: Object.keys(localStorage) }));
const NOTHING = { tab: [], browser: [] };

function placeOf(page) {
  const { pathname, search } = new URL(page.url());
  return pathname + search;
}

/** Opens the form, and waits until that offers the default method. */
async function openForm({ page, user }, path) {
  user.expectError(new RegExp(`^Request to ${provider.url}/authorize`));
  await page.goto(path);
  await sees(page, "You sign in at the provider");
}

async function oneTimeToken(cluster) {
  return (await cluster.put("acl/token/onetime")).OneTimeToken.OneTimeSecretID;
}

suite("login", { acl: true, client: null, prepare }, (test) => {
  test("goes to the provider, and comes back to the link that was followed", async (given) => {
    const { page } = given;
    await openForm(given, "jobs?namespace=default");
    await button(page, "Sign in").click();
    await seesTitle(page, "Jobs");
    assert.equal(placeOf(page), "/ui/jobs?namespace=default");
    assert.deepEqual(await stored(page), { tab: ["drover.token"], browser: [] });
    await sees(account(page, "ann by company"), /expires in (29|30)m/);
    await account(page, "ann by company").click();
    for (const fact of ["ann by company", "readers", /in (29|30)m/])
      await sees(region(page, "Signed in"), fact);
  });

  test("remembers the provider's token if asked, and takes its answer only once", async (given) => {
    const { page, user } = given;
    await openForm(given, "jobs");
    await page.getByLabel("Remember it").check();
    await button(page, "Sign in").click();
    await seesTitle(page, "Jobs");
    assert.deepEqual(await stored(page), { tab: [], browser: ["drover.token"] });

    await page.goto(user.requests.find((each) => each.url().includes("?code=")).url());
    await sees(page, "it was not begun in this tab");
    await sees(region(page, "Signed in"), "ann by company");
    assert.equal(placeOf(page), "/ui/settings/tokens");
    assert.deepEqual(user.changes, ["PUT acl/oidc/auth-url", "PUT acl/oidc/complete-auth"]);
  });

  const failures = {
    "a refusal": [{ error: "access_denied", error_description: "Ask Bob" }, "says: Ask Bob"],
    "another state": [{ state: "other" }, "Signing in failed"],
  };
  for (const [name, [answer, words]] of Object.entries(failures)) {
    test(`stays signed out after ${name} from the provider, and can try again`, async (given) => {
      const { page, user } = given;
      user.expectError(/complete-auth/);
      await openForm(given, "jobs");
      provider.nextAnswer = answer;
      await button(page, "Sign in").click();
      await sees(page, words);
      await sees(page, "You sign in at the provider");
      assert.equal(placeOf(page), "/ui/jobs");
      assert.deepEqual(await stored(page), NOTHING);
      await button(page, "Sign in").click();
      await seesTitle(page, "Jobs");
    });
  }

  test("takes a JWT, but not one for another audience", async (given) => {
    const { page, user } = given;
    user.expectError(/401.*acl\/login/);
    await openForm(given, "jobs");
    await page.getByLabel("Method").selectOption("pipeline");
    await page.getByLabel("JWT").fill(provider.jwt({ aud: "other" }));
    await button(page, "Sign in").click();
    await page.getByRole("alert").waitFor();
    assert.deepEqual(await stored(page), NOTHING);
    await page.getByLabel("JWT").fill(` ${provider.jwt()} `);
    await button(page, "Sign in").click();
    await seesTitle(page, "Jobs");
    await account(page, "ann by pipeline").waitFor();
  });

  test("still takes an ACL token", async (given) => {
    const { cluster, page } = given;
    await openForm(given, "settings/tokens");
    await page.getByLabel("Method").selectOption({ label: "An ACL token" });
    await page.getByLabel("Token").fill(cluster.token);
    await button(page, "Sign in").click();
    await sees(region(page, "Signed in"), "Bootstrap Token");
  });

  test("drops a one-time token from the address before it is used", async ({ cluster, page }) => {
    let placeThen;
    await page.route("**/onetime/exchange", async (route) => {
      placeThen = await page.evaluate(() => location.pathname + location.search);
      await route.continue();
    });
    await page.goto(`jobs?namespace=default&ott=${await oneTimeToken(cluster)}`);
    await account(page, "Bootstrap Token").waitFor();
    await seesTitle(page, "Jobs");
    assert.equal(placeThen, "/ui/jobs?namespace=default");
    assert.deepEqual(await stored(page), { tab: ["drover.token"], browser: [] });
  });

  test("follows the link of `ui -authenticate` only once", async ({ cluster, page, user }) => {
    user.expectError(/403.*exchange/);
    const address = `/?ott=${await oneTimeToken(cluster)}`;
    await page.goto(address);
    await account(page, "Bootstrap Token").waitFor();

    const other = await user.context.newPage();
    await other.goto(address);
    await sees(other, "the link has been used, or has expired");
    await seesTitle(other, "Sign in");
    assert.equal(placeOf(other), "/ui/");
  });
});
