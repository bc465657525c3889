import assert from "node:assert/strict";
import { POLICY } from "../dev.mjs";
import { failingJob, IDLE, shellJob } from "./harness/jobs.mjs";
import { button, link, region, sees, seesTitle } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";
const NAME = "a/<u>b@c?d#e%f&\"g'";

const client = `meta { note = "${MARKUP}" }`;

suite("what the cluster says stays text", { client }, (test) => {
  /** The page itself has no such elements in its content. */
  async function seesAsText(page, text) {
    await sees(page.getByRole("main"), text);
    assert.equal(await page.locator("main :is(img, script, u), [onerror]").count(), 0);
  }

  test("the agent's policy is strict, and in force", async ({ cluster, page, user }) => {
    const { headers } = await fetch(`${cluster.url}/ui/jobs`);
    assert.equal(headers.get("Content-Security-Policy"), POLICY);
    user.expectError(/Trusted|trusted-types/);
    await page.goto("");
    await assert.rejects(
      page.evaluate(() => (document.body.innerHTML = "<b>x</b>")),
      /TrustedHTML/,
    );
  });

  test("in names, meta, diffs, reasons, logs and files", async ({ cluster, page }) => {
    const script = `echo "$TEXT" | tee "local/<u>.html"; printf 'a\\342\\200\\256b\\a\\n'; ${IDLE}`;
    const job = (Meta) =>
      shellJob(NAME, script, { job: { Meta }, task: { Env: { TEXT: MARKUP } } });
    await cluster.run(job({ "<u>key": MARKUP, constructor: "x" }));
    await cluster.allocation(NAME);

    await page.goto("jobs");
    await link(page, NAME).click();
    await seesTitle(page, NAME);
    await page.reload();
    await seesAsText(page, "<u>key");
    await sees(region(page, "Meta"), MARKUP);
    assert.equal(await page.title(), `${NAME} · Drover`);

    await link(page, "Logs").click();
    await seesAsText(page, MARKUP);
    await sees(page.getByRole("log"), "a\ufffdb\ufffd");
    for (const name of ["Files", "main", "local", "<u>.html"]) await link(page, name).click();
    await seesAsText(page, MARKUP);

    await link(page, NAME).click();
    await link(page, "Versions").click();
    await cluster.run(job({ "<u>key": `${MARKUP}!` }));
    await seesAsText(page, `${MARKUP}!`);

    await page.getByRole("combobox", { name: "Search" }).fill("<u>b@c?d#");
    await sees(page.getByRole("option"), NAME);
    await page.goto("clients/local");
    await seesAsText(page, MARKUP);
    await page.goto(`find/${encodeURIComponent(MARKUP)}`);
    await seesAsText(page, MARKUP);
  });

  test("in events, on the overview and the timeline", async ({ cluster, page }) => {
    const job = failingJob("<u>doomed", "");
    job.TaskGroups[0].Tasks[0].Config = { command: `/${MARKUP}` };
    await cluster.run(job);
    await page.goto("");
    await seesAsText(page, MARKUP);
    await page.goto(`allocations/${(await cluster.allocation(job.ID, "failed")).ID}`);
    await sees(region(page, "Timeline"), MARKUP);
    await seesAsText(page, "<u>doomed.app[0]");
  });

  test("in variables, whose values are covered until asked for", async ({ cluster, page }) => {
    await cluster.put("var/app/db", { Items: { password: MARKUP } });
    await page.goto("variables");
    await link(page, "app/db").click();
    await sees(region(page, "Items"), "password");
    assert.doesNotMatch(await page.content(), /onerror/);
    await button(page, "Show values").click();
    await seesAsText(page, MARKUP);
  });
});
