import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { failingJob, IDLE, shellJob, stubbornJob } from "./harness/jobs.mjs";
import * as find from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

const { button, confirm, link, openGuarded, region, sees, seesState } = find;

async function start(cluster, job) {
  await cluster.run(job);
  return (await cluster.allocation(job.ID)).ID;
}

/** Once it has its trap in place. */
async function startStubborn(cluster, ...job) {
  const id = await start(cluster, stubbornJob(...job));
  const log = `${cluster.folder}/data/alloc/${id}/alloc/logs/main.stdout.0`;
  await until("the trap", () => readFile(log, "utf8").catch(() => ""));
  return id;
}

async function secondsLeft(page) {
  const [minutes, seconds] = (await page.getByRole("timer").innerText()).split(":").map(Number);
  return minutes * 60 + seconds;
}

suite("allocations", { client: 'max_kill_timeout = "2m"' }, (test) => {
  test("has a timeline, which follows a restart", async ({ cluster, page, user }) => {
    await page.goto(`allocations/${await start(cluster, shellJob("timeline", IDLE))}`);
    const phases = page.getByRole("list", { name: "Phases of main" }).getByRole("listitem");
    await sees(region(page, "Timeline"), "Task started by client");
    await openGuarded(user, button(page, "Restart"));
    await confirm(page, "Restart");
    await until("a second run", async () => (await phases.getByText("running").count()) === 2);
    const events = await region(page, "Timeline").locator(".events b").allInnerTexts();
    assert.deepEqual(
      events.filter((type) => /^(Started|Killing|Terminated)$/.test(type)),
      ["Started", "Terminated", "Killing", "Started"],
    );
    // It exited by a signal, but it was told to.
    assert.equal(await link(region(page, "Timeline"), "Logs").count(), 0);
  });

  test("keeps a start before an exit that is dated earlier", async ({ cluster, page }) => {
    await cluster.run(failingJob("quick", "gone"));
    const { ID } = await cluster.allocation("quick", "failed");
    const json = await cluster.get(`allocation/${ID}`);
    const event = (type) => json.TaskStates.main.Events.find(({ Type }) => Type === type);
    event("Terminated").Time = event("Started").Time - 5e6;
    await page.route(`**/v1/allocation/${ID}`, (route) => route.fulfill({ json }));
    await page.goto(`allocations/${ID}`);
    await sees(region(page, "Timeline"), "Task started by client");
    const events = await region(page, "Timeline").locator(".events b").allInnerTexts();
    assert.deepEqual(events.slice(0, 3), ["Not Restarting", "Terminated", "Started"]);
  });

  test("counts down a grace that the task has set", async ({ cluster, page, user }) => {
    await page.goto(`allocations/${await startStubborn(cluster, "own", 90)}`);
    await openGuarded(user, button(page, "Stop"));
    await confirm(page, "Stop allocation");
    await sees(region(page, "Countdown"), "grace of 1m 30s was set by its own kill_timeout");
    const first = await secondsLeft(page);
    assert.ok(first > 60 && first <= 90, `${first} seconds are left`);
    await until("a tick", async () => (await secondsLeft(page)) < first);

    await openGuarded(user, button(page, "Kill now"));
    await confirm(page, "Kill now");
    await seesState(page, "stopped");
    assert.equal(await region(page, "Countdown").count(), 0);
  });

  test("names the node's limit, even if the browser's clock is wrong", async ({
    cluster,
    page,
  }) => {
    const id = await startStubborn(cluster, "capped", 300);
    await page.clock.setSystemTime(Date.now() + 3_600_000);
    await page.goto(`allocations/${id}`);
    await cluster.delete("job/capped");
    await sees(region(page, "Countdown"), "grace of 2m was set by its node's max_kill_timeout");
    const left = await secondsLeft(page);
    assert.ok(left > 90 && left <= 122, `${left} seconds are left`);
  });

  test("counts down through a shutdown_delay", async ({ cluster, page }) => {
    const id = await startStubborn(cluster, "delayed", 60, { ShutdownDelay: 240e9 });
    await cluster.delete("job/delayed");
    await page.goto(`allocations/${id}`);
    await sees(region(page, "Countdown"), "until it must have stopped");
    await sees(page, "after its shutdown_delay, and then has 1m0s (kill_timeout)");
    assert.ok((await secondsLeft(page)) > 240);
  });

  test("follows a log, filters it, and ends with the task", async ({ cluster, page }) => {
    const input = `${cluster.folder}/input`;
    await writeFile(input, "first\n");
    const id = await start(cluster, shellJob("chatty", `echo oops >&2; exec tail -f ${input}`));
    await page.goto(`allocations/${id}/logs?stream=stdout`);
    const log = page.getByRole("log");
    await sees(log, "first");
    await writeFile(input, "\x1b[31msecond\x1b[0m ünï\n", { flag: "a" });
    await sees(log, "second");
    assert.equal(await log.innerText(), "first\nsecond ünï\n");
    await page.getByLabel("Filter lines").fill("SEC");
    await until("one line", async () => (await log.innerText()) === "second ünï");
    await page.getByLabel("Filter lines").fill("");
    await button(page, "stderr").click();
    await sees(log, "oops");
    await cluster.delete("job/chatty");
    await sees(page, "ended");
  });

  test("keeps only the end of a flood, and holds still when scrolled", async ({
    cluster,
    page,
  }) => {
    const gate = `${cluster.folder}/gate`;
    const script = `echo begin; until [ -e ${gate} ]; do sleep 0.1; done; seq 140000; ${IDLE}`;
    await page.goto(`allocations/${await start(cluster, shellJob("flood", script))}/logs`);
    const log = page.getByRole("log");
    await sees(log, "begin");
    await writeFile(gate, "");
    await until("the end", async () => (await log.textContent()).endsWith("139999\n140000\n"));
    assert.ok((await log.textContent()).length <= 400_000);
    await log.press("Home");
    await button(page, "Jump to the end").waitFor();
  });

  test("browses, shows and downloads files", async ({ cluster, page, user }) => {
    user.expectError(/403.*secrets/);
    const script = `echo > secrets/token; echo "a note" > "local/read me#1.txt"
      printf 'a\\0b' > local/blob; ${IDLE}`;
    const id = await start(cluster, shellJob("files", script));
    const blob = `${cluster.folder}/data/alloc/${id}/main/local/blob`;
    await until("the files", () => readFile(blob, "utf8").catch(() => ""));
    await page.goto(`allocations/${id}`);
    for (const name of ["Files", "main", "local", "read me#1.txt"]) await link(page, name).click();
    await sees(page, "a note");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download").click(),
    ]);
    assert.equal(await readFile(await download.path(), "utf8"), "a note\n");
    await page.goBack();
    await link(page, "blob").click();
    await sees(page, "This file is not text");
    await page.goto(`allocations/${id}/fs?path=main/secrets/token`);
    await sees(page, "Not allowed");
  });

  test("charts what a task uses", async ({ cluster, page }) => {
    const script = `held=$(head -c 20000000 /dev/zero | tr '\\0' x); while sleep 1; do :; done`;
    const task = { Resources: { CPU: 50, MemoryMB: 256 } };
    await page.goto(
      `allocations/${await start(cluster, shellJob("heavy", script, { task }))}/usage`,
    );
    const memory = page.getByRole("figure", { name: "Memory" });
    await sees(memory, "of 256 MiB");
    await sees(memory, /^(19|[2-9]\d)(\.\d)? MiB$/);
    await until("a line", async () =>
      (await memory.locator(".line").getAttribute("d")).includes("L"),
    );
    await sees(page.getByRole("figure", { name: "CPU" }), "of 50 MHz");
  });

  test("has a terminal, which is loaded only when it is started", async ({
    cluster,
    page,
    user,
  }) => {
    await page.goto(`allocations/${await start(cluster, shellJob("shell", IDLE))}/exec`);
    await sees(page, "No command is running");
    assert.ok(!user.requests.some((request) => request.url().includes("emulator")));
    await button(page, "Start").click();
    await sees(page, "Connected to main");
    const screen = page.locator(".xterm-rows");
    const enter = (line) => page.keyboard.type(`${line}\n`);
    await enter("echo $NOMAD_JOB_NAME-$((6 * 7))-é");
    await sees(screen, "shell-42-é");

    // Both kinds of colour need styles, which the policy lets through only as CSSOM.
    await enter(String.raw`printf '\033[38;2;1;2;3m%s\033[0;31m%s\033[0m\n' TRUE RED`);
    const colourOf = (text) =>
      screen.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
    await until("true colour", async () => (await colourOf("TRUE")) === "rgb(1, 2, 3)");
    await until("the palette", async () => (await colourOf("RED")) === "rgb(204, 0, 0)");

    const rows = () => screen.locator("> div").count();
    const before = await rows();
    await page.setViewportSize({ width: 1000, height: 900 });
    await until("more rows", async () => (await rows()) > before);
    await enter("echo size $(stty size)");
    await sees(screen, `size ${await rows()} `);

    await enter("exit 7");
    await sees(page, "Exited with code 7");
    await page.keyboard.press("Shift+Tab");
    await button(page, "Close").and(page.locator(":focus")).waitFor();
  });

  test("runs a command once, and only beside the chosen task", async ({ cluster, page }) => {
    const gate = `${cluster.folder}/pair-gate`;
    const job = shellJob("pair", IDLE, { job: { Type: "batch" } });
    const { Tasks } = job.TaskGroups[0];
    const args = ["-c", `until [ -e ${gate} ]; do sleep 0.1; done`];
    Tasks.push({ ...Tasks[0], Name: "brief", Config: { command: "/bin/sh", args } });
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    await page.goto(`allocations/${await start(cluster, job)}/exec`);
    await page.getByLabel("Task", { exact: true }).selectOption("brief");
    await page.getByLabel("Command").fill("/bin/true");
    await button(page, "Start").click();
    await sees(page, "Exited with code 0");
    await find.clickAgain(page, button(page, "Start again"));

    await writeFile(gate, "");
    await until("the task's end", () => button(page, "Start again").isDisabled());
    assert.equal(await page.getByLabel("Task", { exact: true }).inputValue(), "brief");
    assert.equal(sockets.length, 1);
  });

  test("names a drain's deadline when that cuts the grace", async ({ cluster, page }) => {
    await page.goto(`allocations/${await startStubborn(cluster, "drained", 100)}`);
    const DrainSpec = { Deadline: 50e9, Force: true };
    await cluster.put(`node/${cluster.node.ID}/drain`, { DrainSpec });
    await sees(region(page, "Countdown"), "was set by its node's drain deadline");
    assert.ok((await secondsLeft(page)) <= 50);
  });
});
