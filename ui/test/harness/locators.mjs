// Finds things as a user does: by role, label and text.
import assert from "node:assert/strict";

const role = (kind) => (scope, name) => scope.getByRole(kind, { name, exact: true });

export const button = role("button");
export const link = role("link");
export const region = role("region");
export const table = role("table");
export const row = (scope, text) => scope.getByRole("row").filter({ hasText: text });

/** Waits until that text is there to be seen. */
export const sees = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();
export const seesTitle = (page, name) =>
  page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
/** The badge beside the title. */
export const seesState = (page, state) =>
  page.locator(".page-head").getByText(state, { exact: true }).waitFor();

export async function confirm(page, verb) {
  const dialog = page.getByRole("dialog");
  await button(dialog, verb).click();
  await dialog.waitFor({ state: "detached" });
}

/** Sends only the second half of a double click, at the place where `target` now is. */
export async function clickAgain(page, target) {
  await target.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Headless Chromium never hides a tab by itself. */
export function setHidden(page, value) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, value);
}

/** Opens a confirmation, and shows that a stray Enter only closes it again. Then opens it anew. */
export async function openGuarded(user, opener) {
  const dialog = user.page.getByRole("dialog");
  const writes = user.writes.length;
  await opener.click();
  await dialog.waitFor();
  await user.page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  await opener.click();
  await dialog.waitFor();
  assert.equal(user.writes.length, writes, "something was changed before it was confirmed");
  return dialog;
}
