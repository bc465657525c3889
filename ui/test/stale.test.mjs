// Somebody else changes the cluster while a dialog is open.
import assert from "node:assert/strict";
import { DIALOGS, open, READER, STAGE, titleOf, visit } from "./harness/dialogs.mjs";
import { fakeJob } from "./harness/jobs.mjs";
import { button, sees, seesState, seesTitle } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";

const entryAt = (site) => DIALOGS.find((entry) => entry.site === site);

suite("a dialog that is out of date", STAGE, (test) => {
  for (const entry of DIALOGS.filter(({ verb }) => verb)) {
    test(`changes nothing, though the page is behind: ${titleOf(entry)}`, async (given) => {
      const { page, user } = given;
      user.expectError(/40[049]/);
      const { overtake } = await visit(entry, given);
      const dialog = await open(entry, page);
      await user.freeze();
      await overtake();
      await button(dialog, entry.verb).click();
      await sees(dialog.getByRole("alert"), /has changed since|modify index|terminal deployment/);
      for (const write of user.writes) assert.ok(!(await write.response()).ok(), write.url());
    });
  }

  /** Confirms the dialog at `site` after a `change` of which the page has not heard. */
  const sendsNothingAfter = (site, change) => async (given) => {
    const { cluster, page, user } = given;
    const entry = entryAt(site);
    const { name } = await visit(entry, given);
    const dialog = await open(entry, page);
    await user.freeze();
    await change(cluster, name);
    await button(dialog, entry.verb).click();
    await sees(dialog.getByRole("alert"), "has changed since");
    assert.deepEqual(user.changes, []);
  };

  test(
    "does not stop a newer version of its job",
    sendsNothingAfter("JobActions StopDialog", (cluster, name) => cluster.run(fakeJob(name, 12))),
  );

  test(
    "does not fail a deployment whose canaries have been promoted",
    sendsNothingAfter("Deployments FailDialog", async (cluster, name) => {
      const { ID } = await cluster.get(`job/${name}/deployment`);
      await cluster.put(`deployment/promote/${ID}`, { All: true });
    }),
  );

  test("says so as soon as its set has been replaced", async (given) => {
    const { page, user } = given;
    user.expectError(/404/);
    const entry = entryAt("JobSetActions DeleteDialog");
    const { overtake, name } = await visit(entry, given);
    const dialog = await open(entry, page);
    await user.freeze();
    await overtake();
    await user.thaw();
    await sees(dialog, `The job set ${name} has changed since this dialog was opened`);
    assert.ok(await button(dialog, "Delete").isDisabled());
  });

  test("says why it has closed, and does not turn into another", async (given) => {
    const { cluster, page, user } = given;
    const entry = entryAt("AllocationActions StopDialog");
    const { name } = await visit(entry, given);
    await open(entry, page);
    await cluster.delete(`job/${name}`);
    await sees(page.locator(".toast.bad"), /Stop allocation: .* nothing was sent/);
    await button(page, "Kill now").waitFor();
    assert.equal(await page.locator("dialog").count(), 0);
    assert.deepEqual(user.changes, []);
  });

  for (const site of ["JobSetActions DeleteDialog", "JobActions StopDialog"]) {
    test(`the agent refuses it if it is overtaken on its way: ${site}`, async (given) => {
      const { page, user } = given;
      user.expectError(/40[49]/);
      const entry = entryAt(site);
      const { overtake } = await visit(entry, given);
      const dialog = await open(entry, page);
      await user.freeze();
      await page.route("**/v1/job*/**", async (route) => {
        if (route.request().method() === "DELETE") await overtake();
        await route.continue();
      });
      const answer = page.waitForResponse((each) => each.request().method() === "DELETE");
      await button(dialog, entry.verb).click();
      assert.equal((await answer).status(), 409);
      await dialog.getByRole("alert").waitFor();
    });
  }

  const guarded = ["JobActions StopDialog", "JobSetActions DeleteDialog", "Taints AddDialog"];
  for (const entry of guarded.map(entryAt)) {
    test(`a refusal outlasts the button that a new policy hides: ${entry.site}`, async (given) => {
      const { cluster, page, user } = given;
      user.expectError(/403/);
      const { name } = await visit(entry, given);
      const dialog = await open(entry, page);
      await user.freeze();
      await cluster.put(`acl/policy/${name}`, { Name: name, Rules: READER });
      await button(dialog, entry.verb).click();
      await sees(dialog.getByRole("alert"), "Permission denied");
      await user.thaw();
      await dialog.waitFor({ state: "detached" });
      await sees(page.locator(".toast.bad"), "Permission denied");
    });
  }

  test("an action that ends late leaves the user where they have gone", async (given) => {
    const { page, user } = given;
    user.expectError(/404/);
    const entry = entryAt("JobActions PurgeDialog");
    const { name } = await visit(entry, given);
    const dialog = await open(entry, page);
    await seesState(page, "stopped");
    const held = new Promise((resolve) => page.route(/purge=true/, resolve));
    await button(dialog, "Purge").click();
    const route = await held;
    assert.equal(await button(dialog, "Cancel").count(), 0, "it is too late to cancel");
    await button(dialog, "Close").click();
    await page.getByRole("link", { name: "Servers" }).click();
    await route.continue();
    await sees(page, `Purged ${name}`);
    await seesTitle(page, "Servers");
  });
});
