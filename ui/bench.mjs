// Usage: DROVER_BIN=PATH npm run bench. Builds a cluster of 10,000 fake nodes and 100,000
// allocations, and prints how long each view takes from a fresh page load until its content is
// painted, with the slowest request on the way.
import { launch, pageOf } from "./test/harness/browser.mjs";
import { Cluster } from "./test/harness/cluster.mjs";
import { fakeJob } from "./test/harness/jobs.mjs";
import { until } from "./test/harness/waiting.mjs";

const RUNS = 5;
const ZONES = 10;
const NODES = 10_000;
/** One job has half of all allocations, and 500 share the rest. */
const JOBS = [["giant", 50_000], ...Array.from({ length: 500 }, (_, n) => [`job-${n}`, 100])];
const ALLOCATIONS = JOBS.reduce((total, [, count]) => total + count, 0);

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} path
 * @property {string} ready A selector that matches once it is usable.
 * @property {(page: import("playwright-core").Page) => Promise<void>} [act] If given, the time
 *   runs from this, on the loaded page.
 */

/** @param {Cluster} cluster */
async function fill(cluster) {
  for (let zone = 0; zone < ZONES; zone++) await cluster.addFleet(`z${zone}`, NODES / ZONES);
  const task = { Resources: { CPU: 500, MemoryMB: 1024 } };
  const group = { ShutdownDelay: 3000e9 };
  for (const [id, count] of JOBS) await cluster.run(fakeJob(id, count, { task, group }));
  const allRun = async () => (await cluster.get("overview")).Allocations.Running === ALLOCATIONS;
  await until("all allocations to run", allRun, 600_000);
  await cluster.run(fakeJob("misfit", 5, { task: { Resources: { MemoryMB: 99_000 } } }));
}

/**
 * @param {Cluster} cluster
 * @returns {Promise<View[]>}
 */
async function viewsOf(cluster) {
  const [{ ID, NodeID }] = await cluster.get("job/giant/allocations?per_page=1");
  const [{ NodeID: drained }] = await cluster.get("job/job-7/allocations?per_page=1");
  await cluster.put(`node/${drained}/drain`, { DrainSpec: { Deadline: 3600e9 } });
  const rows = (label) => `table[aria-label="${label}"] tbody tr`;
  const allocations = rows("Allocations");
  const views = [
    ["overview", "", ".trouble"],
    ["map", "map", ".field-of-nodes path"],
    ["map of a zone", "map?zone=fake/z3", ".field-of-nodes path"],
    ["jobs", "jobs", rows("Jobs")],
    ["job of 50,000", "jobs/giant@default", `main:has(.rollout):has(td .legend) ${allocations}`],
    ["its allocations", "jobs/giant@default/allocations", allocations],
    ["its failed ones", "jobs/giant@default/allocations?status=failed", ".card .empty"],
    ["its versions", "jobs/giant@default/versions", ".card"],
    ["its deployments", "jobs/giant@default/deployments", ".rollout"],
    ["job with no room", "jobs/misfit@default", ".placement"],
    ["allocations", "allocations", allocations],
    ["allocation", `allocations/${ID.slice(0, 8)}`, ".lane"],
    ["nodes", "clients", rows("Nodes")],
    ["nodes, filtered", "clients?name=z9-999", rows("Nodes")],
    ["node", `clients/${NodeID}`, `main:has(.meter) ${allocations}`],
    ["evaluations", "evaluations", rows("Evaluations")],
    ["search", "servers", "[role=option]", (page) => page.fill("#search", ID.slice(0, 6))],
    ["drain's dry run", `clients/${NodeID}`, rows("Moves"), (page) => page.click("button.danger")],
  ];
  return views.map(([name, path, ready, act]) => ({ name, path, ready, act }));
}

/**
 * Runs in the page, so that no time of the driver's is counted.
 * @param {string} selector
 */
function watchFor(selector) {
  let began = 0;
  for (const type of ["click", "input"]) addEventListener(type, () => (began = performance.now()));
  window.measured = new Promise((resolve) => {
    const report = () => {
      const requests = performance
        .getEntriesByType("resource")
        .filter(({ name, startTime }) => startTime >= began && !name.includes("index="))
        .map(({ name, duration }) => ({ route: new URL(name).pathname, duration }))
        .filter(({ route }) => route.startsWith("/v1/"));
      const [slowest] = requests.sort((a, b) => b.duration - a.duration);
      resolve({ time: performance.now() - began, ...slowest });
    };
    // A timer that is set in an animation frame runs after that frame is painted.
    const look = () =>
      document.querySelector(selector) ? setTimeout(report) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} origin
 * @param {View} view
 * @returns {Promise<{ time: number, route: string, duration: number }>}
 */
async function measure(browser, origin, { path, ready, act }) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(watchFor, ready);
  await page.goto(`${origin}/ui/${path}`);
  await act?.(page);
  await page.waitForSelector(ready, { state: "attached" });
  const result = await page.evaluate(() => window.measured);
  await page.close();
  return result;
}

/** @param {[string, string | number, string | number, string]} cells */
function print([name, median, worst, slowest]) {
  const figures = [median, worst].map((figure) => String(figure).padStart(8)).join("");
  console.log(`${name.padEnd(18)}${figures}   ${slowest}`);
}

// Nodes must not be taken for dead while the machine is busy with their own joining.
const cluster = await Cluster.start({ client: null, server: 'heartbeat_grace = "5m"' });
let browser, site;
try {
  await fill(cluster);
  const views = await viewsOf(cluster);
  [browser, site] = [await launch(), await pageOf(cluster)];
  console.log(`${NODES} nodes, ${ALLOCATIONS} allocations; milliseconds, of ${RUNS} runs`);
  print(["View", "Median", "Worst", "Slowest request of the median run"]);
  for (const view of views) {
    const runs = [];
    while (runs.length < RUNS) runs.push(await measure(browser, site.url, view));
    runs.sort((a, b) => a.time - b.time);
    const { time, route, duration } = runs[Math.floor(RUNS / 2)];
    const slowest = `${route.replace(/[0-9a-f-]{36}/, "ID")} ${Math.round(duration)}`;
    print([view.name, Math.round(time), Math.round(runs.at(-1).time), slowest]);
  }
} finally {
  await browser?.close();
  site?.close();
  await cluster.stop();
}
