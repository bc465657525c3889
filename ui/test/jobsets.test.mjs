import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import * as find from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const { button, confirm, link, openGuarded, region, sees, seesState, seesTitle } = find;

const job = (name, script, more = "") => `
  job "${name}" {
    ${more}
    group "g" {
      restart {
        attempts = 0
        mode     = "fail"
      }
      reschedule {
        attempts  = 0
        unlimited = false
      }
      task "t" {
        driver = "raw_exec"
        config {
          command = "/bin/sh"
          args    = ["-c", "${script}"]
        }
      }
    }
  }`;

const MANIFEST = `
apiVersion: batch/v1
kind: Job
metadata: {name: plain}
spec:
  backoffLimit: 0
  template:
    spec:
      runtimeClassName: raw_exec
      restartPolicy: Never
      containers:
        - {name: main, command: [/bin/sh, -c, "echo no space left >&2; exit 2"]}
`;

/** A Job that fails with its first pod, unless `policy` says otherwise. */
const fragile = (name, script, policy = "backoffLimit: 0") =>
  MANIFEST.replace("plain", name)
    .replace("echo no space left >&2; exit 2", `${script}; while sleep 1; do :; done`)
    .replace("backoffLimit: 0", policy);

async function plan(page, text) {
  await page.goto("run");
  await page.getByLabel("Job or job set").fill(text);
  await button(page, "Plan").click();
  return page.getByRole("dialog");
}

suite("job sets", {}, (test) => {
  test("shows the graph, the attempts and the time to its TTL", async ({ cluster, page }) => {
    const gate = `${cluster.folder}/gate`;
    await cluster.put(
      "jobsets?filename=etl.hcl",
      `jobset "etl" {
        ttl = "1h"
        failure_policy { max_restarts = 2 }
        ${job("extract", "echo in attempt $DROVER_ATTEMPT; test $DROVER_ATTEMPT = 1")}
        ${job("load", `until [ -e ${gate} ]; do sleep 0.1; done`, 'depends_on "extract" {}')}
        ${job("publish", "true", 'depends_on "load" {}\ndepends_on "extract" {}')}
      }`,
    );
    await page.goto("jobsets");
    await link(page, "etl").click();
    const graph = page.getByRole("group", { name: "Dependency graph" });
    const boxes = ["extract", "load", "publish"].map((name) =>
      graph.getByRole("listitem").filter({ has: page.getByTitle(name, { exact: true }) }),
    );
    await sees(boxes[0], "succeeded");
    await sees(boxes[2], "waiting");
    const lefts = await Promise.all(boxes.map(async (box) => (await box.boundingBox()).x));
    assert.ok(lefts[0] < lefts[1] && lefts[1] < lefts[2], `the columns are at ${lefts}`);
    assert.equal(await graph.locator(".edge").count(), 3);
    assert.equal(await graph.locator(".edge.met").count(), 2);
    await sees(region(page, "Attempts"), "1 of 2 restarts used");
    await sees(region(page, "Time to live"), "kept for 1h after its verdict");

    await writeFile(gate, "");
    await seesState(page, "completed");
    const timer = region(page, "Time to live").getByRole("timer");
    await until("a countdown", async () => /^59:\d\d$/.test(await timer.innerText()));
    await link(region(page, "Attempts"), "Logs").click();
    await sees(page.getByRole("log"), "in attempt 0");
  });

  test("suspends, resumes and deletes a set", async ({ cluster, page, user }) => {
    user.expectError(/404.*long/);
    await cluster.put("jobsets?filename=a.hcl", `jobset "long" {${job("work", "sleep 600")}\n}`);
    await page.goto("jobsets/long");
    await sees(region(page, "Members"), /^running$/);
    await sees(await openGuarded(user, button(page, "Suspend")), "1 member will be stopped");
    await confirm(page, "Suspend");
    await seesState(page, "suspended");
    await button(page, "Resume").click();
    await seesState(page, "running");
    await openGuarded(user, button(page, "Delete"));
    await confirm(page, "Delete");
    await seesTitle(page, "Job sets");
    assert.deepEqual(await cluster.get("jobsets?prefix=long"), []);
  });

  test("warns that stopping a pod can fail its set, as a restart does not", async ({
    cluster,
    page,
  }) => {
    const state = async () => (await cluster.get("jobset/frail")).status.state;
    await cluster.put("jobsets", fragile("frail", "true"));
    const { ID } = await cluster.allocation("frail-job-0");
    await page.goto(`allocations/${ID}`);
    await button(page, "Restart").click();
    await confirm(page, "Restart");
    await until("the restart", async () => {
      const { main } = (await cluster.get(`allocation/${ID}`)).TaskStates;
      return main.Restarts === 1 && main.State === "running";
    });
    assert.equal(await state(), "running");
    await button(page, "Stop").click();
    const dialog = page.getByRole("dialog");
    await sees(dialog, "can fail or restart the whole job set frail");
    assert.doesNotMatch(await dialog.innerText(), /If its job still needs it/);
    await confirm(page, "Stop allocation");
    await until("its failure", async () => (await state()) === "failed");
  });

  test("warns that killing a pod can meet a rule for its exit code", async ({ cluster, page }) => {
    const mark = `${cluster.folder}/trapped`;
    const rule = "{action: FailJob, onExitCodes: {operator: In, values: [137]}}";
    await cluster.put(
      "jobsets",
      fragile("ruled", `trap '' INT TERM; touch ${mark}`, `podFailurePolicy: {rules: [${rule}]}`),
    );
    const { ID } = await cluster.allocation("ruled-job-0");
    await until("its trap", () => existsSync(mark));
    await page.goto(`allocations/${ID}`);
    await button(page, "Stop").click();
    await confirm(page, "Stop allocation");
    await button(page, "Kill now").click();
    await sees(page.getByRole("dialog"), "can fail or restart the whole job set ruled");
    await confirm(page, "Kill now");
    await until(
      "its failure",
      async () => (await cluster.get("jobset/ruled")).status.state === "failed",
    );
  });

  test("promises a replacement for a member in HCL", async ({ cluster, page }) => {
    await cluster.put("jobsets?filename=a.hcl", `jobset "hardy" {${job("work", "sleep 600")}\n}`);
    const { ID } = await cluster.allocation("hardy-work-0");
    await page.goto(`allocations/${ID}`);
    await button(page, "Stop").click();
    await sees(page.getByRole("dialog"), "If its job still needs it, another takes its place");
    await confirm(page, "Stop allocation");
    await until("another", async () => (await cluster.allocation("hardy-work-0")).ID !== ID);
    assert.equal((await cluster.get("jobset/hardy")).status.state, "running");
  });

  test("runs a manifest from a file, and leads from its failure to the logs", async ({ page }) => {
    await page.goto("run");
    const file = { name: "job.yaml", mimeType: "text/yaml", buffer: Buffer.from(MANIFEST) };
    await page.getByLabel("Open a file").setInputFiles(file);
    await button(page, "Plan").click();
    await confirm(page, "Run");
    await seesState(page, "failed");
    await link(region(page, "What went wrong"), "Logs").click();
    await sees(page.getByRole("log"), "no space left");
  });

  test("says what a file would do to a set that runs", async ({ cluster, page }) => {
    const file = (keys) => `jobset "busy" {\n${keys}${job("work", "sleep 600")}\n}`;
    const state = async () => (await cluster.get("jobset/busy")).status.state;
    await sees(await plan(page, file("")), "It is new");
    await confirm(page, "Run");
    await cluster.allocation("busy-work-0");
    await sees(await plan(page, file("")), "It exists. Nothing is stopped or run again.");
    await sees(
      await plan(page, file('ttl = "1m"')),
      "from none to 1m: it will be deleted, with its logs, 1m after its verdict",
    );
    const dialog = await plan(page, file("suspend = true"));
    await sees(dialog, "It will be suspended: 1 member will be stopped");
    assert.match(await button(dialog, "Run").getAttribute("class"), /danger/);
    assert.equal(await state(), "running");
    await confirm(page, "Run");
    assert.equal(await state(), "suspended");
    await sees(await plan(page, file("")), "Nothing is stopped or run again");
    await sees(await plan(page, file("suspend = false")), "It will be resumed");
  });

  test("says what a file would do to a set that has finished", async ({ cluster, page, user }) => {
    user.expectError(/404.*over/);
    const file = (keys) => `jobset "over" {\n${keys}${job("work", "true")}\n}`;
    await cluster.put("jobsets?filename=a.hcl", file('ttl = "24h"'));
    await until("its end", async () => (await cluster.get("jobset/over")).status.completionTime);
    await sees(await plan(page, file("")), "It will lose its TTL");
    await sees(await plan(page, file('ttl = "1h"')), /with its logs, in (1h|59m)/);
    await sees(await plan(page, file('ttl = "0s"')), "deleted, with its logs, at once");
    await confirm(page, "Run");
    await until("its deletion", async () => !(await cluster.get("jobsets?prefix=over")).length);
  });

  test("knows a set in HCL however it is indented", async ({ page }) => {
    const flat = `jobset "flat" {${job("work", "true")}\n}`.replace(/^ +/gm, "");
    for (const text of [flat, flat.replace(/^/gm, "  ")]) {
      await sees(await plan(page, text), "Run flat?");
    }
  });

  test("a filter finds what lies beyond the agent's first look", async ({
    cluster,
    page,
    user,
  }) => {
    const children = job("part", "true", 'replicas = 2100\ndatacenters = ["nowhere"]');
    await cluster.put("jobsets?filename=a.hcl", `jobset "vast" {${children}\n}`);
    await until(
      "the last child",
      async () => (await cluster.get("jobs?prefix=vast-part-2099")).length,
    );
    await page.goto("jobs?name=part-999");
    await link(page, "vast-part-999").waitFor();
    assert.ok(user.requests.some((request) => request.url().includes("next_token")));
  });
});
