// A real agent on free loopback ports, with any number of fake nodes beside its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { until } from "./waiting.mjs";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

class Daemon {
  log = "";

  constructor(args, env) {
    assert.ok(process.env.DROVER_BIN, "Set DROVER_BIN to the path of drover");
    const binary = path.resolve(process.env.INIT_CWD ?? "", process.env.DROVER_BIN);
    this.child = spawn(binary, args, { env, stdio: ["ignore", "ignore", "pipe"] });
    this.child.stderr.on("data", (text) => (this.log += text));
  }

  get isRunning() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async end(signal = "SIGTERM") {
    // A test may have stopped it. SIGCONT must come first: during an exit it can cancel the stop
    // that LeakSanitizer asks for, which then waits for ever.
    this.child.kill("SIGCONT");
    this.child.kill(signal);
    try {
      await until(`the exit of ${this.child.spawnargs.join(" ")}`, () => !this.isRunning);
    } finally {
      this.child.kill("SIGKILL");
    }

    assert.doesNotMatch(this.log, /Sanitizer|runtime error:/);
  }
}

function configuration({ folder, http, rpc, acl, client, server }) {
  return `
    name     = "local"
    data_dir = "${folder}/data"
    ports {
      http = ${http}
      rpc  = ${rpc}
    }
    acl { enabled = ${acl} }
    server {
      enabled = true
      ${server}
    }
    client {
      enabled                  = ${client !== null}
      network_interface        = "lo"
      cpu_total_compute        = 16000
      memory_total_mb          = 16384
      gc_disk_usage_threshold  = 100
      gc_inode_usage_threshold = 100
      options                  = { "driver.allowlist" = "raw_exec" }
      pressure { disk_mb = 1 }
      ${client ?? ""}
    }
    plugin "raw_exec" {
      config { enabled = true }
    }`;
}

export class Cluster {
  #fleets = [];
  #agent;
  token = "";

  /** `server` and `client` are more text for those blocks. With a null client it has no node. */
  static async start({ acl = false, server = "", client = "" } = {}) {
    const cluster = new Cluster();
    const [http, rpc] = await freePorts(2);
    const folder = await mkdtemp(path.join(os.tmpdir(), "drover-ui-"));
    Object.assign(cluster, { folder, url: `http://127.0.0.1:${http}`, hasNode: client !== null });
    const text = configuration({ folder, http, rpc, acl, server, client });
    await writeFile(`${folder}/agent.hcl`, text);
    await cluster.startAgent();
    if (acl) cluster.token = (await cluster.put("acl/bootstrap")).SecretID;
    if (cluster.hasNode) cluster.node = await cluster.nodeNamed("local");
    return cluster;
  }

  get env() {
    const own = Object.entries(process.env).filter(([key]) => !/^(DROVER|NOMAD)_/.test(key));
    return { ...Object.fromEntries(own), DROVER_ADDR: this.url, DROVER_TOKEN: this.token };
  }

  async startAgent() {
    this.#agent = new Daemon(["agent", "-config", `${this.folder}/agent.hcl`], this.env);
    await until("the agent", () => {
      assert.ok(this.#agent.isRunning, this.#agent.log);
      return this.get("agent/health").catch(() => false);
    });
  }

  /** Its tasks run on, for the next agent to adopt. */
  stopAgent() {
    return this.#agent.end();
  }

  async #call(method, route, body) {
    const response = await fetch(`${this.url}/v1/${route}`, {
      method,
      headers: { "X-Nomad-Token": this.token },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${route}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  get = (route) => this.#call("GET", route);
  put = (route, body) => this.#call("PUT", route, body);
  delete = (route) => this.#call("DELETE", route);

  /** Fake nodes, which run nothing and are called NAME-NUMBER. */
  async addFleet(
    name,
    count,
    { zone = name, cpu = 8000, memory = 16384, datacenter = "fake" } = {},
  ) {
    const flags = {
      name,
      nodes: count,
      datacenters: datacenter,
      meta: `zone=${zone}`,
      cpu,
      memory,
    };
    const words = Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`);
    if (this.token) {
      const { JWT } = await this.put("acl/identity/client-introduction-token", {});
      words.push(`-client-intro-token=${JWT}`);
    }
    const size = async () =>
      (await this.get("zones")).find(({ Name }) => Name === `${datacenter}/${zone}`)?.Nodes ?? 0;
    const before = await size();
    const fleet = new Daemon(["fleet", ...words], this.env);
    this.#fleets.push(fleet);
    await until(`the fleet ${name}`, async () => {
      assert.ok(fleet.isRunning, fleet.log);
      return (await size()) === before + count;
    });
    return fleet;
  }

  nodeNamed(name) {
    return until(name, async () => (await this.get("nodes")).find((node) => node.Name === name));
  }

  /** Takes a job in HCL or as the API has it. */
  async run(job) {
    if (typeof job !== "string") return this.put("jobs", { Job: job });
    const parsed = await this.put("jobs/parse", { JobHCL: job });
    return this.put("jobs", { Job: parsed, Submission: { Source: job, Format: "hcl2" } });
  }

  allocations(job, namespace = "default") {
    return this.get(`job/${encodeURIComponent(job)}/allocations?namespace=${namespace}`);
  }

  allocation(job, status = "running", namespace = "default") {
    return until(`an allocation of ${job} to be ${status}`, async () =>
      (await this.allocations(job, namespace)).find(({ ClientStatus }) => ClientStatus === status),
    );
  }

  /** The secret of a new token that has a policy of its own. */
  async tokenFor(name, rules) {
    await this.put(`acl/policy/${name}`, { Name: name, Rules: rules });
    return this.put("acl/token", { Name: name, Type: "client", Policies: [name] });
  }

  /** Ends all that runs on the agent's own node, since that would outlive the agent. */
  async #emptyNode() {
    if (!this.#agent.isRunning) await this.startAgent();
    const { ID } = this.node;
    await this.put(`node/${ID}/drain`, { DrainSpec: { Deadline: 1, Force: true } });
    await until("the node to be empty", async () => !(await this.get(`node/${ID}`)).Drain);
  }

  async stop() {
    try {
      if (this.hasNode) await this.#emptyNode();
    } finally {
      await Promise.all([...this.#fleets, this.#agent].map((daemon) => daemon.end()));
    }
    await rm(this.folder, { recursive: true });
  }
}
