import { chromium } from "playwright-core";
import { bundle } from "../../build.mjs";
import { serve } from "../../dev.mjs";

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}

/** Where the page is: in the agent or, with DROVER_UI=source, freshly built in front of it. */
export async function pageOf(cluster) {
  if (process.env.DROVER_UI !== "source") return { url: cluster.url, close() {} };
  const files = await bundle();
  const { url, server } = await serve(cluster.url, async () => files);
  return { url, close: () => server.close().closeAllConnections() };
}
