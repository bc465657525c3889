import assert from "node:assert/strict";
import { IDLE, shellJob } from "./harness/jobs.mjs";
import { button, link, region, sees, seesTitle } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const LONG = `a-job-with-a-name-that-is-${"very".repeat(12)}-long`;

async function prepare(cluster) {
  await cluster.put("namespace/team", { Name: "team" });
  await cluster.put("var/nomad/jobs/web", { Items: { a: "b" } });
  for (const id of ["web", "worker", "etl/daily", LONG]) await cluster.run(shellJob(id, IDLE));
  for (const id of ["web", "lonely"])
    await cluster.run(shellJob(id, IDLE, { job: { Namespace: "team" } }));
  const Resources = { MemoryMB: 99_000 };
  await cluster.run(shellJob("huge", IDLE, { task: { Resources } }));
  await cluster.allocation(LONG);
}

const hasFocus = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

suite("finding one's way", { prepare }, (test) => {
  test("each link that Nomad's command line prints opens its view", async ({ cluster, page }) => {
    const { ID, EvalID, NodeID, DeploymentID } = await cluster.allocation("web");
    const evaluation = `Evaluation ${EvalID.slice(0, 8)}`;
    const cases = [
      ["jobs", "Jobs"],
      ["jobs/web@default", "web", "default"],
      ["jobs/web@team", "web", "team"],
      ["jobs/web", "web", "default"],
      ["jobs/lonely", "lonely", "team"],
      ["jobs/etl/daily@default", "etl/daily"],
      ["jobs/etl/daily/deployments", "etl/daily", "Deployment of version 0"],
      ["jobs/wor", "worker"],
      ["jobs/w", "Search for “w”", "worker"],
      ["jobs/absent", "Search for “absent”", "Not found"],
      [`allocations/${ID}`, "web.app[0]"],
      [`allocations/${ID.slice(0, 8)}/logs`, "web.app[0]", "Nothing on stdout"],
      [`deployments/${DeploymentID.slice(0, 8)}`, "web", "Deployment of version 0"],
      ["clients", "Nodes"],
      [`clients/${NodeID}`, "local"],
      [`clients/${NodeID.slice(0, 6)}`, "local"],
      ["evaluations", "Evaluations", "job-register"],
      [`evaluations?currentEval=${EvalID}`, evaluation],
      [`evaluations?evalDetail=${EvalID.slice(0, 8)}`, evaluation],
      ["servers", "Servers", "leader"],
      ["variables", "Variables", "nomad/jobs/web"],
      ["variables/path/other", "Variables", "No variable matches"],
      ["variables/var/nomad/jobs/web@default", "nomad/jobs/web"],
      ["nonsense/%E0", "No such page"],
    ];
    for (const [path, title, text] of cases) {
      await page.goto(path);
      await seesTitle(page, title);
      if (text) await sees(page.getByRole("main"), text);
    }
  });

  test("one search box finds any id", async ({ cluster, page }) => {
    const { ID, EvalID, NodeID, DeploymentID } = await cluster.allocation("worker");
    await page.goto("");
    const search = page.getByRole("combobox", { name: "Search" });
    const cases = [
      [ID.slice(0, 8), "worker.app[0]"],
      [NodeID, "local"],
      [EvalID.slice(0, 8), `Evaluation ${EvalID.slice(0, 8)}`],
      [DeploymentID.slice(0, 8), "worker"],
      ["dc1", "dc1"],
    ];
    for (const [text, title] of cases) {
      await search.fill(text);
      await search.press("Enter");
      await seesTitle(page, title);
    }
    await search.fill("onel");
    await page.getByRole("option", { name: "lonely" }).click();
    await seesTitle(page, "lonely");
    await search.fill("zzz");
    await sees(page, "Nothing has that name or id");
  });

  test("needs no mouse", async ({ cluster, page }) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.goto("");
    await seesTitle(page, "Overview");
    await press("Tab");
    await hasFocus(button(page, "Skip to content"));
    await press("?");
    await sees(page.getByRole("dialog"), "Next row");
    await press("Escape", "g", "j");
    await link(page, "huge").waitFor();
    await press("j", "j", "j", "k");
    await hasFocus(link(page, "etl/daily"));
    await press("Enter");
    await seesTitle(page, "etl/daily");

    await hasFocus(page.getByRole("main"));
    await press("Tab", "Tab", "Tab");
    await hasFocus(button(page, "Stop Job"));
    await press("Enter");
    await hasFocus(button(page, "Cancel"));
    await press("Escape");
    await hasFocus(button(page, "Stop Job"));
    await page.getByRole("dialog", { includeHidden: true }).waitFor({ state: "detached" });
    await press("Enter");
    await hasFocus(button(page, "Cancel"));
    await press("Tab", "Enter");
    await until("the stop", async () => (await cluster.get("job/etl/daily")).Stop);
    await page.getByRole("dialog").waitFor({ state: "detached" });

    await press("/", "w", "e", "b");
    await page.getByRole("option").nth(1).waitFor();
    await page.getByRole("listbox").and(page.locator("[aria-busy=false]")).waitFor();
    await press("ArrowDown", "Enter");
    await sees(region(page, "Details"), "team");
  });

  test(
    "is dark where the system is, unless told otherwise",
    async ({ page }) => {
      const brightness = () =>
        page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
      await page.goto("");
      assert.ok((await brightness()) < 50);
      await button(page, "Switch light and dark").click();
      await page.reload();
      await seesTitle(page, "Overview");
      assert.ok((await brightness()) > 200);
    },
    { colorScheme: "dark" },
  );

  test(
    "fits a narrow screen",
    async ({ cluster, page }) => {
      const { ID } = await cluster.allocation(LONG);
      const views = [
        ["", "no-capacity"],
        ["map", "local"],
        ["jobs", LONG],
        [`jobs/${LONG}@default`, `${LONG}.app[0]`],
        ["jobs/huge@default", "Why not"],
        [`allocations/${ID}`, "Task started"],
        [`allocations/${ID}/logs`, "Nothing on stdout"],
        ["clients/local", `${LONG}.app[0]`],
        ["run", "Plan"],
      ];
      for (const [path, landmark] of views) {
        await page.goto(path);
        await sees(page.getByRole("main"), landmark);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
      }
    },
    { viewport: { width: 360, height: 740 } },
  );
});
