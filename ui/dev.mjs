// Usage: npm run dev. Serves the page from its sources, built anew at each load, and passes all
// else to the agent at DROVER_ADDR.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { bundle, isMain } from "./build.mjs";

/** The agent's own, which a test compares it with. */
export const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
]);

/**
 * Host and Origin go on unchanged, so the agent refuses other sites here as it does itself.
 * @param {URL} agent
 * @param {http.IncomingMessage} request
 * @param {http.ServerResponse} response
 */
function forward(agent, request, response) {
  const { method, url, headers } = request;
  const onward = http.request(agent, { method, path: url, headers, agent: false }, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  });
  request.pipe(onward.on("error", () => response.destroy()));
  response.on("close", () => onward.destroy());
}

/**
 * @param {URL} agent
 * @param {http.IncomingMessage} request
 * @param {import("node:stream").Duplex} socket
 */
function tunnel(agent, request, socket) {
  const onward = net.connect(Number(agent.port), agent.hostname);
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  onward.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
  socket.on("error", () => onward.destroy()).pipe(onward);
  onward.on("error", () => socket.destroy()).pipe(socket);
}

/**
 * @param {string} agentUrl
 * @param {() => Promise<Map<string, string>>} build Called for each load of the page.
 * @param {number} port 0 for any that is free.
 * @returns {Promise<{ url: string, server: http.Server }>}
 */
export async function serve(agentUrl, build, port = 0) {
  const agent = new URL(agentUrl);
  let files = await build();
  const server = http.createServer(async (request, response) => {
    if (!request.url?.startsWith("/ui/")) return forward(agent, request, response);
    const name = /^\/ui\/assets\/(.+)/.exec(request.url)?.[1] ?? "index.html";
    if (name === "index.html") files = await build().catch(() => files); // esbuild has said why.
    response.writeHead(files.has(name) ? 200 : 404, {
      "Content-Type": TYPES.get(path.extname(name)) ?? "text/plain",
      "Content-Security-Policy": POLICY,
    });
    response.end(files.get(name));
  });
  server.on("upgrade", (request, socket) => tunnel(agent, request, socket));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, server };
}

if (await isMain(import.meta.url)) {
  const agent = process.env.DROVER_ADDR ?? "http://127.0.0.1:4646";
  const { url } = await serve(agent, bundle, Number(process.env.PORT ?? 0));
  console.log(`${url}/ui/`);
}
