import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { launch, pageOf } from "./browser.mjs";
import { Cluster } from "./cluster.mjs";
import { setHidden } from "./locators.mjs";
import { PATIENCE, until } from "./waiting.mjs";

/** One user's browser. Whatever it complains of fails the test, unless that was expected. */
class User {
  #complaints = [];
  #expected = [];
  #unanswered = new Set();
  requests = [];

  static async arrive(browser, origin, options) {
    const user = new User();
    const context = await browser.newContext({ baseURL: `${origin}/ui/`, ...options });
    context.setDefaultTimeout(PATIENCE);
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", ({ violatedDirective, sample }) =>
        console.error(`Policy violation: ${violatedDirective} ${sample}`),
      );
    });
    const complain = (text) => user.#complaints.push(text);
    context.on("weberror", (failure) => complain(failure.error().stack));
    context.on("dialog", (dialog) => dialog.dismiss(complain(`alert: ${dialog.message()}`)));
    context.on("console", (message) => {
      if (message.type() === "error") complain(`${message.text()} ${message.location().url}`);
    });
    context.on("request", (request) => {
      user.requests.push(request);
      user.#unanswered.add(request);
      if (new URL(request.url()).origin !== origin) complain(`Request to ${request.url()}`);
    });
    for (const end of ["requestfinished", "requestfailed"])
      context.on(end, (request) => user.#unanswered.delete(request));
    return Object.assign(user, { context, page: await context.newPage() });
  }

  /** Chromium logs each refused request as an error. */
  expectError(pattern) {
    this.#expected.push(pattern);
  }

  /** Those that could change something. */
  get writes() {
    const isQuestion = (url) => /\/(plan|parse|simulate|validate\/jobset)(\?|$)/.test(url);
    return this.requests.filter((each) => each.method() !== "GET" && !isQuestion(each.url()));
  }

  /** The writes, each as in "PUT job/web/scale". */
  get changes() {
    return this.writes.map((each) => `${each.method()} ${each.url().split("/v1/")[1]}`);
  }

  /** The page learns of no change until `thaw`, as when it is between two refreshes. */
  async freeze() {
    await setHidden(this.page, true);
    await until("the page to be quiet", () => this.#unanswered.size === 0);
  }

  thaw() {
    return setHidden(this.page, false);
  }

  get complaints() {
    return this.#complaints.filter((text) => !this.#expected.some((each) => each.test(text)));
  }
}

/**
 * Tests that share a cluster, which `options` describes and `options.prepare` fills. Each gets a
 * browser context of its own.
 */
export function suite(name, options, define) {
  describe(name, () => {
    let browser, cluster, site;
    before(async () => {
      cluster = await Cluster.start(options);
      browser = await launch();
      site = await pageOf(cluster);
      await options.prepare?.(cluster);
    });
    after(async () => {
      await browser?.close();
      site?.close();
      await cluster?.stop();
    });
    define((title, body, contextOptions = {}) =>
      it(title, async () => {
        const user = await User.arrive(browser, site.url, contextOptions);
        try {
          await body({ cluster, user, page: user.page });
          assert.deepEqual(user.complaints, []);
        } catch (error) {
          const shown = await user.page.innerText("body");
          throw new Error(
            `${error.stack}\n\n${user.complaints.join("\n")}\n${user.page.url()} shows:\n${shown}`,
          );
        } finally {
          await user.context.close();
        }
      }));
  });
}
