import assert from "node:assert/strict";
import { failingJob, fakeJob, IDLE, shellJob } from "./harness/jobs.mjs";
import * as find from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const { button, confirm, link, openGuarded, region, row, sees, seesState, seesTitle, table } = find;

const hcl = (name, count) => `
variable "release" { default = "1" }
job "${name}" {
  datacenters = ["fake"]
  group "web" {
    count = ${count}
    task "server" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      env { RELEASE = var.release }
    }
  }
}`;

const release = (id, number, group) =>
  fakeJob(id, 2, { group, task: { Env: { RELEASE: `${number}` }, KillTimeout: number * 1e9 } });

const deployed = (cluster, job) =>
  until(
    "a success",
    async () => (await cluster.get(`job/${job}/deployment`))?.Status === "successful",
  );

suite("jobs", { prepare: (cluster) => cluster.addFleet("fake", 2, { memory: 65536 }) }, (test) => {
  test("first shows status, meta, groups, progress and misses by node", async ({
    cluster,
    page,
  }) => {
    const task = { Resources: { CPU: 5000, MemoryMB: 64 } };
    await cluster.run(fakeJob("wide", 3, { job: { Meta: { team: "shop" } }, task }));
    await page.goto("jobs/wide@default");
    await seesState(page, "running");
    await sees(region(page, "Meta"), "shop");
    await sees(region(page, "Groups"), "2 running");
    await sees(region(page, "Groups"), "1 not placed");
    await sees(region(page, "Deployment of version 0"), "2 of 3 healthy");
    await sees(
      row(region(page, "Placement failures"), "fake-1"),
      /needs 5000 MHz.* 2000 MHz short/,
    );
    await cluster.delete("job/wide?now=true");
    await region(page, "Placement failures").waitFor({ state: "detached" });
  });

  test("runs a file only after its plan", async ({ cluster, page, user }) => {
    await page.goto("jobs");
    await link(page, "Run a job").click();
    await page.getByLabel("Job or job set").fill(hcl("typed", 2));
    await page.getByLabel("Variables, in HCL").fill('release = "7"');
    await sees(await openGuarded(user, button(page, "Plan")), "2 to start");
    await confirm(page, "Run");
    await seesTitle(page, "typed");
    assert.equal((await cluster.get("job/typed")).TaskGroups[0].Tasks[0].Env.RELEASE, "7");
    await link(page, "Definition").click();
    await sees(page, "RELEASE = var.release");
  });

  test("says where a file is wrong", async ({ page, user }) => {
    user.expectError(/400.*jobs\/parse/);
    await page.goto("run");
    await page.getByLabel("Job or job set").fill('job "x" {\n  tpye = "batch"\n}');
    await button(page, "Plan").click();
    await sees(page.getByRole("alert"), /input\.hcl:2.*tpye/s);
  });

  test("refuses a plan that another change has overtaken", async ({ cluster, page, user }) => {
    user.expectError(/400.*v1\/jobs\?/);
    await cluster.run(hcl("raced", 1));
    await page.goto("jobs/raced@default");
    await link(page, "Edit").click();
    assert.equal(await page.getByLabel("Job or job set").inputValue(), hcl("raced", 1));
    await page.getByLabel("Job or job set").fill(hcl("raced", 2));
    await button(page, "Plan").click();
    await sees(page.getByRole("dialog"), "Count: 1 → 2");
    await cluster.run(hcl("raced", 3));
    await button(page, "Run").click();
    await sees(page.getByRole("dialog").getByRole("alert"), /index/i);
    assert.equal((await cluster.get("job/raced")).TaskGroups[0].Count, 3);
  });

  test("edits a job that has no source as JSON", async ({ cluster, page, user }) => {
    user.expectError(/404.*submission/);
    await cluster.run(fakeJob("bare", 1));
    await page.goto("jobs/bare@default/edit");
    const editor = page.getByLabel("Job or job set");
    await editor.fill((await editor.inputValue()).replace('"Count": 1', '"Count": 2'));
    await button(page, "Plan").click();
    assert.equal(await page.getByRole("dialog").locator("ins").innerText(), "2");
    await confirm(page, "Run");
    await sees(region(page, "Groups"), "2 running");
  });

  test("scales, and warns before scaling down", async ({ cluster, page }) => {
    await cluster.run(fakeJob("elastic", 1));
    await page.goto("jobs/elastic@default");
    await button(page, "Scale").click();
    await page.getByLabel("Count").fill("4");
    await confirm(page, "Scale to 4");
    await sees(region(page, "Groups"), "4 running");
    await button(page, "Scale").click();
    await page.getByLabel("Count").fill("1");
    await sees(page.getByRole("dialog"), "3 allocations will be stopped");
    await confirm(page, "Scale to 1");
    await sees(region(page, "Groups"), "1 running");
  });

  test("pauses, resumes and promotes canaries", async ({ cluster, page, user }) => {
    const group = { Update: { Canary: 1, MinHealthyTime: 1e7 } };
    await cluster.run(release("canary", 1, group));
    await deployed(cluster, "canary");
    await cluster.run(release("canary", 2, group));
    await page.goto("jobs/canary@default");
    const deployment = region(page, "Deployment of version 1");
    await sees(region(page, "What it waits for"), "promotion");
    await button(deployment, "Pause").click();
    await button(deployment, "Resume").click();
    await button(deployment, "Pause").waitFor();
    await openGuarded(user, button(deployment, "Promote"));
    await confirm(page, "Promote");
    await sees(deployment, "2 of 2 healthy");

    await cluster.run(release("canary", 3, group));
    await openGuarded(user, button(region(page, "Deployment of version 2"), "Fail"));
    await confirm(page, "Fail deployment");
    assert.equal((await cluster.get("job/canary/deployment")).Status, "failed");
  });

  test("closes a confirmation once another deployment has begun", async ({ cluster, page }) => {
    const group = { Update: { Canary: 1, MinHealthyTime: 1e7 } };
    await cluster.run(release("overtaken", 1, group));
    await deployed(cluster, "overtaken");
    await cluster.run(release("overtaken", 2, group));
    await page.goto("jobs/overtaken@default");
    await button(region(page, "Deployment of version 1"), "Promote").click();
    await page.getByRole("dialog").waitFor();
    await cluster.run(release("overtaken", 3, group));
    await sees(page, "Deployment of version 2");
    assert.equal(await page.getByRole("dialog").count(), 0);
  });

  test("tells of a refusal that comes after its dialog was closed", async (given) => {
    const { cluster, page, user } = given;
    user.expectError(/503.*hasty/);
    await cluster.run(fakeJob("hasty", 1));
    await page.goto("jobs/hasty@default");
    const held = new Promise((resolve) => page.route(/job\/hasty\?.*now=/, resolve));
    await button(page, "Stop Job").click();
    await button(page.getByRole("dialog"), "Stop Job").click();
    const route = await held;
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
    await route.fulfill({ status: 503, body: "No cluster leader" });
    await sees(page, "Stop Job: No cluster leader");
  });

  test("keeps a job's file when it is started again", async ({ cluster, page }) => {
    await cluster.run(hcl("revived", 1));
    await cluster.delete("job/revived");
    await page.goto("jobs/revived@default");
    await button(page, "Start Job").click();
    await confirm(page, "Start Job");
    const { Version } = await cluster.get("job/revived");
    const { Source } = await cluster.get(`job/revived/submission?version=${Version}`);
    assert.equal(Source, hcl("revived", 1));
  });

  test("runs and stops a job in the chosen namespace alone", async ({ cluster, page }) => {
    await cluster.put("namespace/staging", { Name: "staging" });
    await cluster.run(fakeJob("twin", 1));
    const json = JSON.stringify(fakeJob("twin", 2, { job: { Namespace: "" } }));
    for (const text of [json, hcl("twin", 3)]) {
      await page.goto("run");
      await page.getByLabel("Job or job set").fill(text);
      await page.getByLabel("Namespace, if the file names none").selectOption("staging");
      await button(page, "Plan").click();
      await sees(page.getByRole("dialog"), "Plan for twin in staging");
      await confirm(page, "Run");
    }
    await button(page, "Stop Job").click();
    await confirm(page, "Stop Job");
    assert.equal((await cluster.get("job/twin?namespace=staging")).Stop, true);
    const { Version, Stop } = await cluster.get("job/twin");
    assert.deepEqual({ Version, Stop }, { Version: 0, Stop: false });
  });

  test("shows versions with diffs, and reverts after a plan", async ({ cluster, page, user }) => {
    await cluster.run(release("history", 1));
    await cluster.run(release("history", 2));
    await deployed(cluster, "history");
    await page.goto("jobs/history@default/versions");
    await sees(region(page, "Version 1"), "Env[RELEASE]: 1 → 2");
    await sees(region(page, "Version 1"), "KillTimeout: 1s → 2s");
    const dialog = await openGuarded(user, button(region(page, "Version 0"), "Revert"));
    await sees(dialog, "to replace");
    await confirm(page, "Revert");
    await sees(region(page, "Version 2"), "Env[RELEASE]: 2 → 1");
  });

  test("stops, starts and purges a job, each after asking", async ({ cluster, page, user }) => {
    user.expectError(/404.*mortal/);
    await cluster.run(shellJob("mortal", IDLE));
    await page.goto("jobs/mortal@default");
    await sees(region(page, "Groups"), "1 running");
    await sees(await openGuarded(user, button(page, "Stop Job")), "1 allocation will be stopped");
    await confirm(page, "Stop Job");
    await seesState(page, "stopped");
    assert.equal((await cluster.allocations("mortal"))[0].Outcome, "interrupted");

    await sees(await openGuarded(user, button(page, "Start Job")), "1 to start");
    await confirm(page, "Start Job");
    await sees(region(page, "Groups"), "1 running");

    await cluster.delete("job/mortal");
    await openGuarded(user, button(page, "Purge"));
    await confirm(page, "Purge");
    await seesTitle(page, "Jobs");
    assert.deepEqual(await cluster.get("jobs?prefix=mortal"), []);
  });

  test("leads from a failed or crashing job to the logs", async ({ cluster, page }) => {
    await cluster.run(failingJob("broken", "disk on fire"));
    await page.goto("jobs/broken@default");
    await seesState(page, "failed");
    await sees(region(page, "What has failed"), "will not be rescheduled");
    await link(row(page, "Exit Code: 3"), "Logs").click();
    await sees(page.getByRole("log"), "disk on fire");

    const group = { RestartPolicy: { Attempts: 5, Delay: 300e9, Interval: 3600e9 } };
    await cluster.run(shellJob("crashing", "echo only on stdout; exit 1", { group }));
    await page.goto("jobs/crashing@default");
    await seesState(page, "failing");
    await link(region(page, "What it waits for"), "Logs").click();
    await sees(page.getByRole("log"), "only on stdout");
  });

  test("launches a periodic job, and lists its launches", async ({ cluster, page, user }) => {
    const Periodic = { Enabled: true, Spec: "0 3 29 2 *", SpecType: "cron" };
    await cluster.run(fakeJob("nightly", 1, { job: { Type: "batch", Periodic } }));
    await page.goto("jobs/nightly@default");
    await openGuarded(user, button(page, "Launch now"));
    await confirm(page, "Launch");
    await region(page, "Launches").getByRole("link").click();
    await seesTitle(page, /^nightly\/periodic-\d+$/);
  });

  test("tells a dispatched job from its parent", async ({ cluster, page }) => {
    const job = { Type: "batch", ParameterizedJob: { Payload: "optional" } };
    await cluster.run(shellJob("encode", IDLE, { job }));
    const { DispatchedJobID: child } = await cluster.put("job/encode/dispatch", {});
    await cluster.allocation(child);
    await page.goto("jobs/encode@default");
    await button(page, "Stop Job").click();
    const dialog = page.getByRole("dialog");
    await sees(dialog, "It will launch no more jobs. Those that it has launched run on.");
    assert.equal(await dialog.getByLabel("Kill at once").count(), 0);
    await confirm(page, "Stop Job");

    await link(region(page, "Launches"), child).click();
    await sees(region(page, "Latest allocations"), /^running$/);
    await sees(region(page, "Details"), /^batch$/);
    await button(page, "Stop Job").click();
    await sees(dialog, "1 allocation will be stopped");
    assert.doesNotMatch(await dialog.innerText(), /launch/);
    await confirm(page, "Stop Job");
    await seesState(page, "stopped");
  });

  test("offers no launch of a schedule that must first be dispatched", async ({
    cluster,
    page,
  }) => {
    const Periodic = { Enabled: true, Spec: "0 3 29 2 *", SpecType: "cron" };
    const job = { Type: "batch", Periodic, ParameterizedJob: { Payload: "optional" } };
    await cluster.run(fakeJob("both", 1, { job }));
    const { DispatchedJobID: child } = await cluster.put("job/both/dispatch", {});
    await page.goto("jobs/both@default");
    await button(page, "Stop Job").waitFor();
    assert.equal(await button(page, "Launch now").count(), 0);
    await link(region(page, "Launches"), child).click();
    await button(page, "Launch now").click();
    await confirm(page, "Launch");
  });

  for (const AutoRevert of [false, true]) {
    test(`says that failing stops the canaries: auto_revert = ${AutoRevert}`, async ({
      cluster,
      page,
    }) => {
      const name = `dropped-${AutoRevert}`;
      const group = { Update: { Canary: 2, AutoRevert, MinHealthyTime: 1e7 } };
      const canaries = async () =>
        (await cluster.allocations(name)).filter((each) => each.JobVersion === 1 && !each.Stop);
      await cluster.run(release(name, 1, group));
      await deployed(cluster, name);
      await cluster.run(release(name, 2, group));
      await until("the canaries", async () => (await canaries()).length === 2);
      await page.goto(`jobs/${name}@default`);
      await button(page, "Fail").click();
      const dialog = page.getByRole("dialog");
      await sees(dialog, "2 canaries will be stopped");
      await sees(dialog, AutoRevert ? "submitted as a new version" : "No more replicas");
      await confirm(page, "Fail deployment");
      await until("their stop", async () => (await canaries()).length === 0);
      assert.equal((await cluster.get(`job/${name}`)).Version, AutoRevert ? 2 : 1);
    });
  }

  test("does not say that failing stops a system job's canaries", async ({ cluster, page }) => {
    const group = { Count: 1, Update: { Canary: 1, MinHealthyTime: 1e7 } };
    const run = (R) =>
      cluster.run(fakeJob("daemon", 1, { job: { Type: "system" }, group, task: { Env: { R } } }));
    const canary = async () =>
      (await cluster.allocations("daemon")).find((each) => each.JobVersion === 1 && !each.Stop);
    await run("1");
    await deployed(cluster, "daemon");
    await run("2");
    await until("a canary", canary);
    await page.goto("jobs/daemon@default");
    await button(page, "Fail").click();
    await sees(page.getByRole("dialog"), "stay as they are");
    assert.doesNotMatch(await page.getByRole("dialog").innerText(), /will be stopped/);
    await confirm(page, "Fail deployment");
    await seesState(page, "failing");
    await sees(region(page, "Deployment of version 1"), "marked as failed");
    assert.ok(await canary());
    await cluster.delete("job/daemon?purge=true&now=true");
  });

  test("does not promise that a failed rollback goes back", async ({ cluster, page }) => {
    const group = { Update: { AutoRevert: true, MinHealthyTime: 120e9 } };
    await cluster.run(release("twice", 1, group));
    await cluster.put("job/twice/stable", { JobVersion: 0, Stable: true });
    await cluster.run(release("twice", 2, group));
    await page.goto("jobs/twice@default");
    await button(page, "Fail").click();
    await sees(page.getByRole("dialog"), "goes back to its last stable version");
    await confirm(page, "Fail deployment");
    await button(region(page, "Rollback of version 2"), "Fail").click();
    await sees(page.getByRole("dialog"), "No more replicas are replaced");
  });

  test("sends no variables that it does not show", async ({ cluster, page }) => {
    await page.goto("run");
    await page.getByLabel("Job or job set").fill(hcl("plain", 1));
    await page.getByLabel("Variables, in HCL").fill('release = "private"');
    await page.getByLabel("Job or job set").fill(JSON.stringify(fakeJob("plain", 1)));
    await button(page, "Plan").click();
    await confirm(page, "Run");
    assert.equal((await cluster.get("job/plain/submission?version=0")).Variables, "");
  });

  test("filters jobs, and pages through allocations", async ({ cluster, page }) => {
    await cluster.run(fakeJob("Many.Parts", 60));
    await cluster.run(fakeJob("manyXparts", 1));
    await page.goto("jobs");
    await link(page, "manyXparts").waitFor();
    await page.getByLabel("Filter by name").fill("many.p");
    await link(page, "manyXparts").waitFor({ state: "detached" });
    await link(page, "Many.Parts").click();
    await link(page.getByRole("main"), "Allocations").click();

    const names = table(page, "Allocations").getByRole("link", { name: "Many.Parts.app" });
    await until("a full page", async () => (await names.count()) === 50);
    const first = await names.allInnerTexts();
    await button(page, "Next").click();
    await until("the rest", async () => (await names.count()) === 10);
    assert.equal(new Set([...first, ...(await names.allInnerTexts())]).size, 60);
    await page.getByLabel("Status").selectOption("failed");
    await sees(page, "No allocation is failed");
  });
});
