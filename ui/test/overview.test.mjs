import assert from "node:assert/strict";
import { failingJob, fakeJob, IDLE, shellJob } from "./harness/jobs.mjs";
import { button, link, region, sees, seesTitle } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";

const server = 'min_heartbeat_ttl = "2s"\nheartbeat_grace = "2s"';

suite("overview", { server }, (test) => {
  test("says that there is nothing yet, and then that all is well", async ({ cluster, page }) => {
    await page.goto("");
    await sees(page, "No jobs yet");
    await cluster.run(shellJob("calm", IDLE, { task: { Resources: { CPU: 4000, MemoryMB: 64 } } }));
    await sees(page, "1 allocation is running");
    await sees(region(page, "Capacity"), "4 GHz of 16 GHz");
    assert.equal(
      await page.getByRole("meter", { name: "CPU" }).getAttribute("aria-valuenow"),
      "25",
    );
  });

  test("lists what waits, with its reason, until it no longer does", async ({ cluster, page }) => {
    await page.goto("");
    await cluster.run(shellJob("huge", IDLE, { task: { Resources: { MemoryMB: 99_000 } } }));
    const waiting = region(page, "Waiting");
    await link(waiting, "huge").waitFor();
    await sees(waiting, "no-capacity");
    await sees(waiting, "needs 99000 MB");
    await cluster.delete("job/huge");
    await sees(page, "Nothing is failing or waiting");
  });

  test("leads from a failure to its logs in one click", async ({ cluster, page }) => {
    await cluster.run(failingJob("migrate", "no such table: orders"));
    await page.goto("");
    await sees(region(page, "Failing"), "Exit Code: 3");
    await link(region(page, "Failing"), "Logs").click();
    await sees(page.getByRole("log"), "no such table: orders");
  });

  test("shows a held zone first, and folds its nodes into one entry", async ({ cluster, page }) => {
    const fleet = await cluster.addFleet("east", 3);
    await cluster.addFleet("survivor", 1, { zone: "east" });
    await cluster.run(fakeJob("spread", 1, { job: { Type: "system" } }));
    await page.goto("");
    await fleet.end("SIGKILL");
    const failing = region(page, "Failing");
    await sees(failing, "3 of its 4 nodes are unhealthy");
    await sees(failing.locator("[data-item]").first(), "fake/east");
    await sees(failing, /drover node taint \w+ node.kubernetes.io\/out-of-service:NoExecute/);
    await sees(region(page, "Zones"), "held");

    await failing.getByRole("heading", { name: "3 nodes" }).waitFor();
    await button(failing, "Show each").click();
    await failing.getByRole("heading", { name: "east-2" }).waitFor();

    await link(failing, "fake/east").click();
    await seesTitle(page, "fake/east");
    await sees(region(page, "What it waits for"), "zone-held");
    await button(page, "east-1, down, 1 allocation").waitFor();
  });
});
