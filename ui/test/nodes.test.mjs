import assert from "node:assert/strict";
import { fakeJob } from "./harness/jobs.mjs";
import * as find from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const { button, clickAgain, confirm, link, openGuarded, region, row } = find;
const { sees, seesState, seesTitle } = find;

/** Two nodes in a datacenter of their own, and a job whose replicas are all on the first. */
async function pair(cluster, name, group) {
  await cluster.addFleet(`${name}-old`, 1, { datacenter: name, zone: "a" });
  await cluster.run(fakeJob(name, 2, { job: { Datacenters: [name] }, group }));
  await until(
    "health",
    async () => (await cluster.get(`job/${name}/deployment`))?.Status === "successful",
  );
  await cluster.addFleet(`${name}-new`, 1, { datacenter: name, zone: "b" });
  return cluster.nodeNamed(`${name}-old-0`);
}

/** The page knows the agent's clock only to within a few seconds. */
function assertSameDeadline({ ForceDeadline: before }, { ForceDeadline: after }) {
  if (!before) assert.equal(after, undefined);
  else assert.ok(Math.abs(Date.parse(after) - Date.parse(before)) < 10_000, `${before} ${after}`);
}

suite("nodes and the map", { client: null }, (test) => {
  test("says so when there are none", async ({ page }) => {
    for (const view of ["clients", "map"]) {
      await page.goto(view);
      await sees(page, "No node has joined");
    }
  });

  test("drains only after a dry run of the chosen settings", async ({ cluster, page, user }) => {
    const { ID } = await pair(cluster, "shop");
    await page.goto(`clients/${ID}`);
    const dialog = await openGuarded(user, button(page, "Drain"));
    await sees(dialog, "2 allocations would move");
    await sees(row(dialog, "shop.app[1]"), "moves to shop-new-0");

    const held = new Promise((resolve) => page.route("**/simulate", resolve, { times: 1 }));
    await dialog.getByLabel("It must be empty").selectOption("In 5 minutes");
    const route = await held;
    assert.equal(route.request().postDataJSON().DrainSpec.Deadline, 300e9);
    assert.ok(await button(dialog, "Drain").isDisabled());
    await route.continue();
    await confirm(page, "Drain");
    assert.equal(user.writes[0].postDataJSON().DrainSpec.Deadline, 300e9);
    await seesState(page, "ineligible");
    await sees(region(page, "Details"), "complete");

    await button(page, "Make eligible").click();
    await seesState(page, "ready");
    await button(page, "Make ineligible").click();
    await seesState(page, "ineligible");
    assert.equal((await cluster.get(`node/${ID}`)).SchedulingEligibility, "ineligible");

    await page.goto("clients/shop-new-0");
    await button(page, "Drain").click();
    await sees(dialog, "2 allocations of shop.app would have nowhere to go");
  });

  const drains = {
    timed: { Deadline: 36_000e9 },
    soon: { Deadline: 280e9 },
    endless: { Deadline: 0 },
    forced: { Deadline: -1 },
    bounded: { Deadline: 36_000e9, Force: true },
  };
  for (const [name, spec] of Object.entries(drains)) {
    test(`changes one setting of a drain, and keeps the rest: ${name}`, async (given) => {
      const { cluster, page } = given;
      const { ID } = await pair(cluster, name, { ShutdownDelay: 300e9 });
      const Meta = { ticket: "42" };
      await cluster.put(`node/${ID}/drain`, {
        DrainSpec: { ...spec, IgnoreSystemJobs: true },
        Meta,
      });
      const before = (await cluster.get(`node/${ID}`)).DrainStrategy;
      await page.clock.setSystemTime(Date.now() + 3_600_000);
      await page.goto(`clients/${ID}`);
      await button(page, "Change drain").click();
      await sees(region(page, "Dry run"), "would");
      assert.ok(await button(page.getByRole("dialog"), "Drain").isDisabled());
      await page.getByLabel("Leave system jobs running").uncheck();
      await confirm(page, "Drain");
      const { DrainStrategy: after, LastDrain } = await cluster.get(`node/${ID}`);
      assert.deepEqual([after.IgnoreSystemJobs, after.Force], [false, before.Force]);
      assert.deepEqual(LastDrain.Meta, Meta);
      assertSameDeadline(before, after);
      await cluster.delete(`job/${name}?now=true`);
    });
  }

  test("keeps a drain's deadline when it is forced", async ({ cluster, page }) => {
    const { ID } = await pair(cluster, "hurried", { ShutdownDelay: 300e9 });
    await cluster.put(`node/${ID}/drain`, { DrainSpec: { Deadline: 7200e9 } });
    const before = (await cluster.get(`node/${ID}`)).DrainStrategy;
    await page.goto(`clients/${ID}`);
    await button(page, "Change drain").click();
    await page.getByLabel("It must be empty").selectOption("Now: stop everything at once");
    await confirm(page, "Drain");
    const after = (await cluster.get(`node/${ID}`)).DrainStrategy;
    assert.ok(after.Force);
    assertSameDeadline(before, after);
    await cluster.delete("job/hurried?now=true");
  });

  test("takes a double click or a held key as one press", async ({ cluster, page, user }) => {
    await cluster.addFleet("toggled", 1);
    await page.goto("clients/toggled-0");
    await button(page, "Make ineligible").click();
    await until("the next action", () => button(page, "Make eligible").isEnabled());
    await clickAgain(page, button(page, "Make eligible"));
    assert.equal(user.writes.length, 1);

    await page.keyboard.down("Enter");
    await until("the next action", () => button(page, "Make ineligible").isEnabled());
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");

    // Two separate presses may also be so close that the second was meant for the old label.
    await button(page, "Make ineligible").evaluate((element) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        element.click();
      });
      observer.observe(element, { characterData: true, childList: true, subtree: true });
    });
    await button(page, "Make ineligible").click();
    await until("the next action", () => button(page, "Make eligible").isEnabled());
    const asked = user.writes.map((write) => write.postDataJSON().Eligibility);
    assert.deepEqual(asked, ["ineligible", "eligible", "ineligible"]);
  });

  test("says that a taint replaces another, or gives up a node's work", async (given) => {
    const { cluster, page } = given;
    await cluster.addFleet("marked", 1);
    const { ID } = await cluster.nodeNamed("marked-0");
    const Add = [{ Key: "team", Value: "a", Effect: "NoSchedule" }];
    await cluster.put(`node/${ID}/taints`, { Add });
    await page.goto(`clients/${ID}`);
    await button(page, "Add taint").click();
    const key = page.getByLabel("Key", { exact: true });
    await key.fill("team");
    await sees(page.getByRole("dialog"), "This replaces team=a:NoSchedule");
    await key.fill("node.kubernetes.io/out-of-service");
    await page.getByLabel("Effect").selectOption("NoExecute");
    await sees(page.getByRole("dialog"), "its work is lost at once");
  });

  test("adds and removes taints, and warns of evictions", async ({ cluster, page, user }) => {
    const { ID } = await pair(cluster, "gpu");
    await page.goto(`clients/${ID}`);
    await button(page, "Add taint").click();
    await page.getByLabel("Key", { exact: true }).fill("gpu");
    await page.getByLabel("Value").fill("broken");
    await page.getByLabel("Effect").selectOption("NoExecute");
    await sees(page.getByRole("dialog"), "is evicted, whatever its budget");
    await confirm(page, "Taint and evict");
    await sees(row(region(page, "Allocations"), "gpu.app[0]"), "taint");

    await link(region(page, "Details"), "gpu/a").click();
    await sees(region(page, "Zone gpu/a"), "gpu=broken:NoExecute");
    await link(page, "Open node").click();
    await openGuarded(user, button(region(page, "Taints"), "Remove"));
    await confirm(page, "Remove taint");
    assert.deepEqual((await cluster.get(`node/${ID}`)).Taints, []);
  });

  test("draws a drain's moves as they happen", async ({ cluster, page, user }) => {
    const { ID } = await pair(cluster, "web", { ShutdownDelay: 300e9 });
    await page.goto("map");
    await button(region(page, "Zone web/a"), "web-old-0, ready, 2 allocations").waitFor();
    await cluster.put(`node/${ID}/drain`, { DrainSpec: { Deadline: 3600e9 } });
    await sees(region(page, "Moves"), "web-old-0 → web-new-0");
    await sees(region(page, "Moves"), "waiting");

    const leaving = region(page, "Zone web/a").getByTitle(/: stopping$/);
    const arriving = region(page, "Zone web/b").getByTitle(/: starting$/);
    await page.locator(".arrows .move").waitFor();
    const ends = await page.locator(".arrows .move").evaluate((path) => {
      const { x, y } = path.ownerSVGElement.getBoundingClientRect();
      const points = [0, path.getTotalLength()].map((length) => path.getPointAtLength(length));
      return points.map((point) => ({ x: x + point.x, y: y + point.y }));
    });
    for (const [index, cell] of [leaving, arriving].entries()) {
      const { x, y } = await cell.boundingBox();
      assert.ok(Math.hypot(ends[index].x - x, ends[index].y - y) < 25, "the arrow misses its cell");
    }

    const moving = (await cluster.allocations("web")).find(({ Stop }) => Stop);
    await cluster.put(`allocation/${moving.ID}/stop?now=true`);
    await button(page, "web-old-0, draining, 1 allocation").waitFor();
    await region(page, "Zone web/b").getByTitle(`${moving.Name}: running`).click();
    await seesTitle(page, moving.Name);

    await page.goto(`clients/${ID}`);
    await openGuarded(user, button(page, "Call off drain"));
    await confirm(page, "Call off drain");
    await seesState(page, "ready");
  });

  test("draws many nodes as squares, which keys and clicks select", async ({ cluster, page }) => {
    await cluster.addFleet("many", 160);
    await page.goto("map?zone=fake/many");
    const field = page.getByRole("application");
    await field.press("ArrowRight");
    await field.press("ArrowRight");
    await sees(page.getByRole("status"), "many-2 · ready · 0 allocations");
    await field.press("Enter");
    await region(page, "many-2").waitFor();
    await field.click({ position: { x: 5, y: 5 } });
    await link(region(page, "many-0"), "Open node").click();
    await seesTitle(page, "many-0");

    await page.goto("clients?name=MANY-159");
    await link(page, "many-159").waitFor();
    assert.equal(await page.getByRole("row").count(), 2);
  });
});

const server = 'min_heartbeat_ttl = "2s"\nheartbeat_grace = "2s"';

suite("a node that is down", { client: null, server }, (test) => {
  test("is purged after asking, and its work is replaced", async ({ cluster, page, user }) => {
    user.expectError(/404/);
    const fleet = await cluster.addFleet("doomed", 1);
    const group = { Disconnect: { LostAfter: 3600e9, Replace: false } };
    await cluster.run(fakeJob("stranded", 1, { group }));
    const { ID, NodeID } = await cluster.allocation("stranded");
    await cluster.addFleet("spare", 1, { zone: "doomed" });
    await page.goto(`clients/${NodeID}`);
    await seesState(page, "ready");
    assert.equal(await button(page, "Purge").count(), 0);

    await fleet.end("SIGKILL");
    await sees(await openGuarded(user, button(page, "Purge")), "lost at once");
    assert.equal((await cluster.get(`allocation/${ID}`)).Outcome, "");
    await confirm(page, "Purge");
    await seesTitle(page, "Nodes");
    await link(page, "spare-0").waitFor();
    assert.equal(await link(page, "doomed-0").count(), 0);
    assert.equal((await cluster.get(`allocation/${ID}`)).Outcome, "lost");
    assert.equal((await cluster.allocation("stranded")).NodeName, "spare-0");
  });
});
