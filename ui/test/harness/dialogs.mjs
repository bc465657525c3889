// Every dialog of the page, with what it takes to get to it.
import { fakeJob, IDLE, shellJob } from "./jobs.mjs";
import { button, region } from "./locators.mjs";
import { until } from "./waiting.mjs";

/** The options of a suite whose cluster suits all these dialogs. */
export const STAGE = {
  acl: true,
  server: 'min_heartbeat_ttl = "2s"\nheartbeat_grace = "6s"',
  // With this many nodes, a table of placement failures has two pages.
  prepare: (cluster) => cluster.addFleet("fake", 7),
};

export const OPERATOR = 'namespace "default" { policy = "write" }\nnode { policy = "write" }';
export const READER = 'namespace "default" { policy = "read" }\nnode { policy = "read" }';

const LINGERS = { ShutdownDelay: 300e9 };
const TOO_BIG = { Resources: { CPU: 99_000, MemoryMB: 64 } };
const DrainSpec = { Deadline: 7200e9 };

export const setFile = (name, keys = "") => `jobset "${name}" {
  ${keys}
  job "work" {
    datacenters = ["fake"]
    group "g" {
      task "t" {
        driver = "raw_exec"
        config { command = "/bin/true" }
      }
    }
  }
}`;

const jobPage = (name, tab = "") => `jobs/${name}@default${tab}`;
const press = (label) => (page) => button(page, label);

async function replaceJob(cluster, job) {
  await cluster.delete(`job/${job.ID}?purge=true&now=true`);
  await cluster.run(job);
}

async function running(cluster, job) {
  await cluster.run(job);
  await cluster.allocation(job.ID);
  return { path: jobPage(job.ID), overtake: () => replaceJob(cluster, job) };
}

async function stopped(cluster, job, status) {
  await cluster.run(job);
  if (status === "running") await cluster.allocation(job.ID);
  await cluster.delete(`job/${job.ID}`);
  await until(status, async () => (await cluster.get(`job/${job.ID}`)).Status === status);
  return { path: jobPage(job.ID), overtake: () => cluster.run(job) };
}

async function twoVersions(cluster, name) {
  const versions = [fakeJob(name, 1, { task: TOO_BIG }), fakeJob(name, 1)];
  for (const version of versions) await cluster.run(version);
  // The new job has the same version numbers as the old one.
  const overtake = async () => {
    await replaceJob(cluster, fakeJob(name, 3));
    await cluster.run(fakeJob(name, 2));
  };
  return { path: jobPage(name, "/versions"), overtake };
}

async function canary(cluster, name) {
  const group = { Update: { Canary: 1, MinHealthyTime: 1e7 } };
  const release = (R) => cluster.run(fakeJob(name, 1, { group, task: { Env: { R } } }));
  const deployment = () => cluster.get(`job/${name}/deployment`);
  await release("1");
  await until("a success", async () => (await deployment())?.Status === "successful");
  await release("2");
  await until("a canary", async () => (await deployment()).TaskGroups.app.HealthyAllocs);
  return { path: jobPage(name), overtake: () => release("3") };
}

async function allocation(cluster, job) {
  await cluster.run(job);
  const { ID } = await cluster.allocation(job.ID);
  const overtake = async () => {
    await cluster.put(`allocation/${ID}/stop?now=true`);
    await until("its end", async () => (await cluster.get(`allocation/${ID}`)).Outcome);
  };
  return { ID, path: `allocations/${ID}`, overtake };
}

/** A node with enough work for two pages of moves, which is slow to leave. */
async function busyNode(cluster, name) {
  const fleet = await cluster.addFleet(name, 1, { datacenter: name });
  await cluster.run(fakeJob(name, 8, { job: { Datacenters: [name] }, group: LINGERS }));
  await until("its work", async () => {
    const { Summary } = await cluster.get(`job/${name}/summary`);
    return Summary.app.Running === 8;
  });
  const { ID } = await cluster.nodeNamed(`${name}-0`);
  const overtake = () => cluster.put(`node/${ID}/drain`, { DrainSpec: { Deadline: 600e9 } });
  return { ID, fleet, path: `clients/${ID}`, overtake };
}

async function drainingNode(cluster, name) {
  const node = await busyNode(cluster, name);
  await cluster.put(`node/${node.ID}/drain`, { DrainSpec });
  return node;
}

async function taintedNode(cluster, name) {
  const node = await busyNode(cluster, name);
  const taint = (Value) =>
    cluster.put(`node/${node.ID}/taints`, { Add: [{ Key: "gpu", Value, Effect: "NoSchedule" }] });
  await taint("slow");
  return { ...node, overtake: () => taint("broken") };
}

async function jobSet(cluster, name) {
  const submit = () => cluster.put("jobsets?filename=a.hcl", setFile(name));
  await submit();
  const overtake = async () => {
    await cluster.delete(`jobset/${name}?now=true`);
    await submit();
  };
  return { path: `jobsets/${name}`, overtake };
}

/**
 * - `site` is the file and function that render the dialog.
 * - `stage` prepares the cluster. It gives the view's `path`, any `file` for its editor, and
 *   `overtake`, a change by somebody else after which the dialog must not act.
 * - `fill` enters what the dialog needs before it can be confirmed.
 * - `sends` is the one request of its confirming button, `verb`.
 * - `pages` is set if it has a table of several pages.
 */
export const DIALOGS = [
  {
    site: "JobActions StopDialog",
    stage: (cluster, name) => running(cluster, fakeJob(name, 1)),
    opener: press("Stop Job"),
    verb: "Stop Job",
    sends: /^DELETE job\/[^/]+\?.*create_index=\d/,
  },
  {
    site: "JobActions StartDialog",
    stage: (cluster, name) => stopped(cluster, fakeJob(name, 1, { task: TOO_BIG }), "dead"),
    opener: press("Start Job"),
    verb: "Start Job",
    sends: /^PUT jobs\?/,
    pages: true,
  },
  {
    site: "JobActions KillDialog",
    stage: (cluster, name) => stopped(cluster, fakeJob(name, 1, { group: LINGERS }), "running"),
    opener: press("Kill now"),
    verb: "Kill now",
    sends: /^DELETE job\/.*now=true&create_index=\d/,
  },
  {
    site: "JobActions PurgeDialog",
    stage: (cluster, name) => stopped(cluster, fakeJob(name, 1), "dead"),
    opener: press("Purge"),
    verb: "Purge",
    sends: /^DELETE job\/.*purge=true&create_index=\d/,
  },
  {
    site: "JobActions LaunchDialog",
    async stage(cluster, name) {
      const Periodic = { Enabled: true, Spec: "0 3 29 2 *", SpecType: "cron" };
      const job = fakeJob(name, 1, { job: { Type: "batch", Periodic } });
      await cluster.run(job);
      return { path: jobPage(name), overtake: () => replaceJob(cluster, job) };
    },
    opener: press("Launch now"),
    verb: "Launch",
    sends: /^PUT job\/.*\/periodic\/force/,
  },
  {
    site: "ScaleDialog ScaleDialog",
    stage: async (cluster, name) => ({
      ...(await running(cluster, fakeJob(name, 1))),
      overtake: () => cluster.run(fakeJob(name, 5)),
    }),
    opener: press("Scale"),
    fill: (dialog) => dialog.getByLabel("Count").fill("2"),
    verb: "Scale to 2",
    sends: /^PUT job\/.*\/scale/,
  },
  {
    site: "Versions RevertDialog",
    stage: twoVersions,
    opener: press("Revert"),
    verb: "Revert",
    sends: /^PUT job\/.*\/revert/,
    pages: true,
  },
  {
    site: "Versions RevertDialog",
    variant: "with no plan",
    rules: 'namespace "default" { capabilities = ["list-jobs", "read-job", "revert-job"] }',
    stage: twoVersions,
    opener: press("Revert"),
    verb: "Revert",
    sends: /^PUT job\/.*\/revert/,
  },
  {
    site: "Deployments PromoteDialog",
    stage: canary,
    opener: press("Promote"),
    verb: "Promote",
    sends: /^PUT deployment\/promote\//,
  },
  {
    site: "Deployments FailDialog",
    stage: canary,
    opener: press("Fail"),
    verb: "Fail deployment",
    sends: /^PUT deployment\/fail\//,
  },
  {
    site: "RunJob JobPreview",
    stage: (cluster, name) => ({
      path: "run",
      file: JSON.stringify(fakeJob(name, 1, { task: TOO_BIG })),
      overtake: () => cluster.run(fakeJob(name, 2)),
    }),
    opener: press("Plan"),
    verb: "Run",
    sends: /^PUT jobs\?/,
    pages: true,
  },
  {
    site: "SetsPreview SetsPreview",
    stage: (cluster, name) => ({
      path: "run",
      file: setFile(name, "suspend = true"),
      overtake: () => jobSet(cluster, name),
    }),
    opener: press("Plan"),
    verb: "Run",
    sends: /^PUT jobsets\?/,
  },
  {
    site: "JobSetActions SuspendDialog",
    stage: jobSet,
    opener: press("Suspend"),
    verb: "Suspend",
    sends: /^PUT jobset\/.*\/suspend/,
  },
  {
    site: "JobSetActions DeleteDialog",
    stage: jobSet,
    opener: press("Delete"),
    verb: "Delete",
    sends: /^DELETE jobset\//,
  },
  {
    site: "AllocationActions RestartDialog",
    stage(cluster, name) {
      const job = shellJob(name, IDLE);
      const { Tasks } = job.TaskGroups[0];
      Tasks.push({ ...Tasks[0], Name: "second" });
      return allocation(cluster, job);
    },
    opener: press("Restart"),
    fill: (dialog) => dialog.getByLabel("Task").selectOption("second"),
    verb: "Restart",
    sends: /^PUT client\/allocation\/.*\/restart/,
  },
  {
    site: "AllocationActions StopDialog",
    stage: (cluster, name) => allocation(cluster, fakeJob(name, 1, { group: LINGERS })),
    opener: press("Stop"),
    verb: "Stop allocation",
    sends: /^PUT allocation\/.*\/stop\?now=false/,
  },
  {
    site: "AllocationActions KillDialog",
    async stage(cluster, name) {
      const scene = await allocation(cluster, fakeJob(name, 1, { group: LINGERS }));
      await cluster.put(`allocation/${scene.ID}/stop`);
      return scene;
    },
    opener: press("Kill now"),
    verb: "Kill now",
    sends: /^PUT allocation\/.*\/stop\?now=true/,
  },
  {
    site: "DrainDialog DrainDialog",
    stage: busyNode,
    opener: press("Drain"),
    verb: "Drain",
    sends: /^PUT node\/.*\/drain/,
    pages: true,
  },
  {
    site: "DrainDialog DrainDialog",
    variant: "of a node that drains",
    stage: drainingNode,
    opener: press("Change drain"),
    fill: (dialog) => dialog.getByLabel("It must be empty").selectOption("In 4 hours"),
    verb: "Drain",
    sends: /^PUT node\/.*\/drain/,
  },
  {
    site: "NodeActions CallOffDialog",
    stage: drainingNode,
    opener: press("Call off drain"),
    verb: "Call off drain",
    sends: /^PUT node\/.*\/drain/,
  },
  {
    site: "NodeActions PurgeDialog",
    async stage(cluster, name) {
      const { ID, fleet, path } = await busyNode(cluster, name);
      const becomes = (status) =>
        until(status, async () => (await cluster.get(`node/${ID}`)).Status === status);
      fleet.child.kill("SIGSTOP");
      await becomes("down");
      const overtake = async () => {
        fleet.child.kill("SIGCONT");
        await becomes("ready");
      };
      return { path, overtake };
    },
    opener: press("Purge"),
    verb: "Purge",
    sends: /^PUT node\/.*\/purge/,
  },
  {
    site: "Taints AddDialog",
    stage: taintedNode,
    opener: press("Add taint"),
    fill: (dialog) => dialog.getByLabel("Key", { exact: true }).fill("gpu"),
    verb: /^Taint/,
    sends: /^PUT node\/.*\/taints/,
  },
  {
    site: "Taints RemoveDialog",
    stage: taintedNode,
    opener: (page) => button(region(page, "Taints"), "Remove"),
    verb: "Remove taint",
    sends: /^PUT node\/.*\/taints/,
  },
  {
    site: "Shortcuts Help",
    stage: () => ({ path: "jobs" }),
    opener: press("Keyboard shortcuts"),
  },
];

export const titleOf = ({ site, variant }) => (variant ? `${site}, ${variant}` : site);

let staged = 0;

/** Prepares a subject, and a token with a policy of the same `name`, and goes to its view. */
export async function visit(entry, { cluster, page }) {
  const name = `case${++staged}`;
  const scene = await entry.stage(cluster, name);
  const { SecretID } = await cluster.tokenFor(name, entry.rules ?? OPERATOR);
  await page.addInitScript((secret) => sessionStorage.setItem("drover.token", secret), SecretID);
  await page.goto(scene.path);
  if (scene.file) await page.getByLabel("Job or job set").fill(scene.file);
  return { ...scene, name };
}

/** Returns once the dialog could be confirmed. */
export async function open(entry, page) {
  const dialog = page.getByRole("dialog");
  await entry.opener(page).click();
  await dialog.waitFor();
  await entry.fill?.(dialog);
  if (entry.verb)
    await until("the confirming button", () => button(dialog, entry.verb).isEnabled());
  return dialog;
}
