import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { DIALOGS, open, STAGE, titleOf, visit } from "./harness/dialogs.mjs";
import { button, clickAgain } from "./harness/locators.mjs";
import { suite } from "./harness/suite.mjs";
import { until } from "./harness/waiting.mjs";

/** The components that dialogs are made of. Any other function that uses one renders a dialog. */
const PARTS = ["dialog", "Dialog", "Confirm", "PlannedChange"];

/** One "FILE FUNCTION" for each dialog that the file renders. */
async function sitesIn(file) {
  const source = ts.createSourceFile(file, await readFile(file, "utf8"), ts.ScriptTarget.Latest);
  const sites = [];
  for (const statement of source.statements) {
    const owner = statement.name?.text;
    const look = (node) => {
      if (ts.isJsxOpeningLikeElement(node) && PARTS.includes(node.tagName.text))
        sites.push(`${path.basename(file, ".tsx")} ${owner}`);
      ts.forEachChild(node, look);
    };
    if (!PARTS.includes(owner)) look(statement);
  }
  return sites;
}

it("every dialog in the sources is in harness/dialogs.mjs", async () => {
  const root = fileURLToPath(new URL("../src", import.meta.url));
  const files = (await readdir(root, { recursive: true })).filter((name) => name.endsWith(".tsx"));
  const sites = (await Promise.all(files.map((name) => sitesIn(path.join(root, name))))).flat();
  const walked = DIALOGS.map(({ site }) => site);
  assert.deepEqual(new Set(sites), new Set(walked));
  const times = (list, site) => list.filter((each) => each === site).length;
  for (const site of sites)
    assert.ok(times(sites, site) <= times(walked, site), `${site} has more than one dialog`);
});

/** Uses each control but those of the footer. Gives the labels of the buttons that it pressed. */
async function useAllElse(dialog, settle) {
  const pressed = [];
  const use = async (act) => {
    await settle();
    await act();
  };
  await settle();
  // A press may enable another button, as Next does Previous.
  for (;;) {
    const buttons = await dialog.locator("button:enabled:not(footer *)").all();
    const labels = await Promise.all(buttons.map((each) => each.innerText()));
    const index = labels.findIndex((label) => !pressed.includes(label));
    if (index < 0) break;
    pressed.push(labels[index]);
    await use(() => buttons[index].click());
  }
  for (const box of await dialog.getByRole("checkbox").all()) {
    await use(() => box.click());
    await use(() => box.press("Space"));
  }
  for (const field of await dialog.locator("input, textarea, select").all())
    await use(() => field.press("Enter"));
  for (const select of await dialog.locator("select").all()) {
    // The first choice may be to change nothing, which cannot be confirmed.
    for (let index = 1; index < (await select.locator("option").count()); index++)
      await use(() => select.selectOption({ index }));
  }
  await use(() => dialog.getByRole("heading").first().click());
  // This is what a new button with no `type` would do.
  await use(() => dialog.evaluate((element) => element.querySelector("form")?.requestSubmit()));
  return pressed;
}

suite("only the confirming button sends a change", STAGE, (test) => {
  for (const entry of DIALOGS) {
    test(titleOf(entry), async (given) => {
      const { page, user } = given;
      user.expectError(/404/);
      await visit(entry, given);
      const dialog = await open(entry, page);
      const confirming = button(dialog, entry.verb ?? "Close");
      const closed = () => page.locator("dialog").waitFor({ state: "detached" });
      const settle = () =>
        until("the dialog to be ready", () => {
          assert.deepEqual(user.changes, []);
          return confirming.isEnabled();
        });

      // The dialog may have opened under the pointer, between the halves of a double click.
      await clickAgain(page, confirming);
      const pressed = await useAllElse(dialog, settle);
      if (entry.pages) assert.ok(pressed.includes("Next") && pressed.includes("Previous"));
      await settle();
      await button(dialog, entry.verb ? "Cancel" : "Close").click();
      await closed();
      await open(entry, page);
      await page.keyboard.press("Escape");
      await closed();
      await open(entry, page);
      assert.deepEqual(user.changes, []);
      if (!entry.verb) return;

      assert.equal(await dialog.locator("footer button").count(), 2);
      await confirming.dblclick();
      await closed();
      // The walk may have pressed a button that copies.
      const toasts = page.locator(".toast").filter({ hasNotText: /Copied|would not copy/ });
      await toasts.waitFor();
      assert.equal(user.changes.length, 1, user.changes.join("\n"));
      assert.match(user.changes[0], entry.sends);
      assert.equal(await toasts.getAttribute("class"), "toast good");
    });
  }
});
