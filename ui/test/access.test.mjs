import assert from "node:assert/strict";
import { failingJob, IDLE, shellJob } from "./harness/jobs.mjs";
import { button, link, region, sees, seesTitle } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

async function prepare(cluster) {
  await cluster.put("namespace/secret", { Name: "secret" });
  await cluster.run(failingJob("hidden", "unseen", { Namespace: "secret" }));
  for (const canaries of [0, 1]) {
    const group = { Update: { Canary: canaries, MinHealthyTime: 1e7 } };
    await cluster.run(shellJob("web", IDLE, { group, task: { Env: { C: `${canaries}` } } }));
    await until(
      "health",
      async () => (await cluster.get("job/web/deployment"))?.TaskGroups.app.HealthyAllocs,
    );
  }
}

async function signIn(page, path, secret) {
  await page.goto(path);
  await page.getByLabel("Token").fill(secret);
  await button(page, "Sign in").click();
}

/** The buttons and tabs of each view that can change anything, or show what is guarded. */
async function offers(cluster, page) {
  const views = [
    ["jobs", "Submitted"],
    ["jobs/web@default", "web.app[0]", "Deployment of version 1"],
    ["jobs/web@default/versions", "Version 0"],
    [`allocations/${(await cluster.allocation("web")).ID}`, "Timeline"],
    [`clients/${cluster.node.ID}`, "Attributes"],
  ];
  const found = new Set();
  for (const [path, ...landmarks] of views) {
    await page.goto(path);
    for (const landmark of landmarks) await sees(page, landmark);
    const controls = page.locator("main :is(button:not(.plain, .link), .button, .tabs a)");
    for (const text of await controls.allInnerTexts()) found.add(text);
  }
  const forAnyReader = "Overview Allocations Versions Deployments Evaluations Definition Usage";
  return [...found].filter((text) => !forAnyReader.split(" ").includes(text)).sort();
}

suite("access", { acl: true, prepare }, (test) => {
  test("asks for a token, and then opens the link that was followed", async (given) => {
    const { cluster, page, user } = given;
    user.expectError(/403.*capabilities/);
    await signIn(page, "jobs/web@default", "00000000-0000-0000-0000-000000000000");
    await sees(page.getByRole("alert"), "unknown, or has expired");
    await page.getByLabel("Token").fill(cluster.token);
    await page.keyboard.press("Enter");
    await seesTitle(page, "web");

    const other = await user.context.newPage();
    await other.goto("jobs");
    await seesTitle(other, "Sign in");

    await link(page, "Bootstrap Token").click();
    await button(page, "Sign out").click();
    await seesTitle(page, "Sign in");
    assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  });

  test("shares a remembered token between tabs", async ({ cluster, page, user }) => {
    await page.goto("settings/tokens");
    await page.getByLabel("Remember it").check();
    await page.getByLabel("Token").fill(cluster.token);
    await button(page, "Sign in").click();
    await sees(region(page, "Signed in"), "management");
    const other = await user.context.newPage();
    await other.goto("jobs");
    await link(other, "web").waitFor();
    await button(page, "Sign out").click();
    await seesTitle(other, "Sign in");
  });

  const rules = (namespace, node) =>
    `namespace "default" { ${namespace} }\nnode { policy = "${node}" }`;
  const cases = {
    reader: [rules('policy = "read"', "read"), []],
    scaler: [
      rules('capabilities = ["list-jobs", "read-job", "scale-job", "read-logs"]', "write"),
      ["Add taint", "Drain", "Logs", "Make ineligible", "Scale"],
    ],
    // It has no terminal, which beside a raw_exec task needs alloc-node-exec.
    writer: [
      rules('policy = "write"', "read"),
      "Edit,Fail,Files,Logs,Pause,Promote,Restart,Revert,Run a job,Scale,Stop,Stop Job".split(","),
    ],
  };
  for (const [name, [policy, expected]] of Object.entries(cases)) {
    test(`offers a ${name} only what it may do`, async ({ cluster, page }) => {
      await signIn(page, "", (await cluster.tokenFor(name, policy)).SecretID);
      await seesTitle(page, "Overview");
      assert.deepEqual(await offers(cluster, page), expected);
    });
  }

  test("leaves out nodes and namespaces that it may not see", async ({ cluster, page, user }) => {
    user.expectError(/403.*(hidden|map)/);
    const { SecretID } = await cluster.tokenFor(
      "narrow",
      'namespace "default" { policy = "read" }',
    );
    await signIn(page, "", SecretID);
    await link(region(page, "Waiting"), "web").waitFor();
    assert.doesNotMatch(await page.innerText("body"), /hidden|Nodes|Map|Capacity/);
    for (const path of ["jobs/hidden@secret", "map"]) {
      await page.goto(path);
      await sees(page, "Not allowed");
    }
  });

  test("begins at the jobs for a token that may only list them", async ({ cluster, page }) => {
    const policy = 'namespace "default" { capabilities = ["list-jobs"] }';
    await signIn(page, "", (await cluster.tokenFor("lister", policy)).SecretID);
    await seesTitle(page, "Jobs");
    await link(page, "web").waitFor();
    assert.equal(await link(page, "Variables").count(), 0);
  });

  test("lets in a token that may only read variables", async ({ cluster, page }) => {
    await cluster.put("var/shop/keys", { Items: { key: "value" } });
    const paths = 'variables {\npath "shop/*" { capabilities = ["read"] }\n}';
    const token = await cluster.tokenFor("keeper", `namespace "default" {\n${paths}\n}`);
    await signIn(page, "", token.SecretID);
    await seesTitle(page, "Variables");
    await link(page, "shop/keys").waitFor();
  });

  test("asks again as soon as the token is revoked", async ({ cluster, page, user }) => {
    user.expectError(/403/);
    const token = await cluster.tokenFor("brief", 'namespace "default" { policy = "read" }');
    await signIn(page, "", token.SecretID);
    await link(page, "web").waitFor();
    await cluster.delete(`acl/token/${token.AccessorID}`);
    await sees(page, "Your token is not accepted");
    assert.equal(await link(page, "web").count(), 0);
  });

  test("opens a terminal with the token, which is in no URL", async ({ cluster, page, user }) => {
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    await signIn(page, `allocations/${(await cluster.allocation("web")).ID}/exec`, cluster.token);
    await page.getByLabel("Command").fill(`/bin/sh -c 'echo "sum $((1 + 2))"'`);
    await button(page, "Start").click();
    await sees(page.locator(".xterm-rows"), "sum 3");
    assert.equal(sockets.length, 1);
    for (const each of [...sockets, ...user.requests])
      assert.ok(!each.url().includes(cluster.token));
  });
});
