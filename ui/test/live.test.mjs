import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fakeJob, IDLE, shellJob } from "./harness/jobs.mjs";
import { button, link, region, sees, seesTitle, setHidden } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const BROKEN = { status: 500, body: "out of order" };

const isBlocking = (request) => request.url().includes("index=");

/** The requests made in so many milliseconds. Only time can show that none is made. */
async function requestsDuring(user, milliseconds) {
  const before = user.requests.length;
  await sleep(milliseconds);
  return user.requests.slice(before).map((request) => request.url());
}

async function prepare(cluster) {
  await cluster.run(shellJob("web", IDLE));
  await until(
    "calm",
    async () => (await cluster.get("job/web/deployment"))?.Status === "successful",
  );
}

suite("live updates", { prepare }, (test) => {
  test("an idle page asks nothing", async ({ page, user }) => {
    await page.goto("jobs/web@default");
    await sees(region(page, "Groups"), "1 running");
    await until("a blocking query", () => user.requests.some(isBlocking));
    assert.deepEqual(await requestsDuring(user, 4000), []);
    assert.equal(user.requests.filter(isBlocking).length, 1);
  });

  test("a storm of writes causes one refresh a second", async ({ cluster, page, user }) => {
    await page.goto("jobs");
    await link(page, "web").waitFor();
    const [began, before] = [Date.now(), user.requests.length];
    for (let count = 1; count <= 40; count++) {
      await cluster.run(fakeJob("restless", count));
      await sleep(50);
    }
    await sees(page, "40 not placed");
    const refreshes = user.requests.length - before;
    assert.ok(refreshes <= (Date.now() - began) / 1000 + 2, `${refreshes} requests`);
  });

  test("a hidden tab asks nothing, and catches up when shown", async ({ cluster, page, user }) => {
    await page.goto("jobs");
    await until("a blocking query", () => user.requests.some(isBlocking));
    await Promise.all([page.waitForEvent("requestfailed", isBlocking), setHidden(page, true)]);
    const asked = requestsDuring(user, 1500);
    await cluster.run(fakeJob("meanwhile", 1));
    assert.deepEqual(await asked, []);
    await setHidden(page, false);
    await link(page, "meanwhile").waitFor();
  });

  test("more windows than a browser has connections all stay live", async ({ cluster, user }) => {
    const input = `${cluster.folder}/shared`;
    await writeFile(input, "one\n");
    await cluster.run(shellJob("shared", `exec tail -f ${input}`));
    const { ID } = await cluster.allocation("shared");
    const pages = [];
    for (let count = 0; count < 7; count++) {
      const page = await user.context.newPage();
      await page.goto(`allocations/${ID}/logs`);
      await sees(page.getByRole("log"), "one");
      pages.push(page);
    }
    await writeFile(input, "two\n", { flag: "a" });
    for (const page of pages) {
      await sees(page.getByRole("log"), "two");
      assert.equal(await page.getByRole("log").innerText(), "one\ntwo\n");
    }
  });

  test("shows that it is loading, and why it could not", async ({ page, user }) => {
    user.expectError(/400.*allocations/);
    const held = new Promise((resolve) => page.route("**/v1/overview", resolve));
    await page.goto("");
    await sees(page.getByRole("status"), "Loading");
    await (await held).continue();
    await region(page, "Capacity").waitFor();

    await page.goto("allocations?status=sleepy");
    await sees(page.getByRole("alert"), 'the status "sleepy" is none of');
  });

  test("says which part of a view could not be read", async ({ cluster, page, user }) => {
    user.expectError(/500/);
    const [job, node] = ["jobs/web@default", `clients/${cluster.node.ID}`];
    const parts = [
      [job, "job/web/summary", "The counts of its allocations"],
      [job, "job/web/deployment", "Its deployment"],
      [job, "why/", "What it waits for"],
      [`allocations/${(await cluster.allocation("web")).ID}`, "why/", "What it waits for"],
      [node, "map", "Its capacity"],
      ["servers", "status/leader", "The name of the leader"],
    ];
    for (const [path, route, what] of parts) {
      await page.route(new RegExp(`/v1/${route}`), (each) => each.fulfill(BROKEN));
      await page.goto(path);
      const note = page.getByText(`${what} could not be loaded: out of order`);
      await note.waitFor();
      await page.unrouteAll();
      await note.waitFor({ state: "detached" });
    }
  });

  test("says that a list is out of date once it cannot be read again", async (given) => {
    const { cluster, page, user } = given;
    user.expectError(/500/);
    await cluster.run(fakeJob("dated", 1));
    await page.goto("jobs/dated@default/versions");
    await region(page, "Version 0").waitFor();
    await page.route(/v1\/job\/dated\/versions/, (route) => route.fulfill(BROKEN));
    await cluster.run(fakeJob("dated", 2));
    await sees(page, "What follows may be out of date: out of order");
    await region(page, "Version 0").waitFor();
  });

  test("a job that is not found appears once it is run", async ({ cluster, page, user }) => {
    user.expectError(/404.*latecomer/);
    await page.goto("jobs/latecomer@default");
    await sees(page, "Not found");
    await cluster.run(fakeJob("latecomer", 1));
    await seesTitle(page, "latecomer");
  });

  test("says when the agent is gone, and then goes on where it was", async (given) => {
    const { cluster, page, user } = given;
    user.expectError(/net::ERR_|50[23]/);
    const input = `${cluster.folder}/input`;
    await writeFile(input, "before\n");
    await cluster.run(shellJob("survivor", `exec tail -f ${input}`));
    await page.goto(`allocations/${(await cluster.allocation("survivor")).ID}/logs`);
    const log = page.getByRole("log");
    await sees(log, "before");

    await cluster.stopAgent();
    const banner = page.getByRole("alert").filter({ hasText: "Disconnected since" });
    await button(banner, "Retry now").waitFor();
    await seesTitle(page, "survivor.app[0]");
    await writeFile(input, "during\n", { flag: "a" });
    await cluster.startAgent();
    await banner.waitFor({ state: "detached" });
    await sees(log, "during");
    assert.equal(await log.innerText(), "before\nduring\n");
  });
});
