// An OIDC provider on loopback. It asks nothing, and takes every visitor for the same user.
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

export const CLIENT = "drover";
const USER = { sub: "ann" };

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

export class Provider {
  #keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  #nonces = new Map();
  #server = http.createServer((request, response) => this.#serve(request, response));
  /** These replace parameters of the next answer with which a visitor is sent back. */
  nextAnswer = {};

  static async start() {
    const provider = new Provider();
    await once(provider.#server.listen(0, "127.0.0.1"), "listening");
    provider.url = `http://127.0.0.1:${provider.#server.address().port}`;
    return provider;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  jwt(claims = {}) {
    const now = Math.floor(Date.now() / 1000);
    const all = { ...USER, iss: this.url, aud: CLIENT, iat: now, exp: now + 300, ...claims };
    const signed = `${encode({ alg: "RS256", typ: "JWT", kid: "only" })}.${encode(all)}`;
    const signature = sign("sha256", Buffer.from(signed), this.#keys.privateKey);
    return `${signed}.${signature.toString("base64url")}`;
  }

  #authorize(query) {
    const code = randomUUID();
    this.#nonces.set(code, query.get("nonce"));
    const answer = { code, state: query.get("state"), iss: this.url, ...this.nextAnswer };
    this.nextAnswer = {};
    return `${query.get("redirect_uri")}?${new URLSearchParams(answer)}`;
  }

  #redeem(form) {
    const nonce = this.#nonces.get(form.get("code"));
    if (!this.#nonces.delete(form.get("code"))) return undefined;
    return { token_type: "Bearer", access_token: "any", id_token: this.jwt({ nonce }) };
  }

  #describe() {
    return {
      issuer: this.url,
      authorization_endpoint: `${this.url}/authorize`,
      token_endpoint: `${this.url}/token`,
      userinfo_endpoint: `${this.url}/userinfo`,
      jwks_uri: `${this.url}/keys`,
      id_token_signing_alg_values_supported: ["RS256"],
      // The agent then insists that the page hands on `iss`.
      authorization_response_iss_parameter_supported: true,
    };
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    if (pathname === "/authorize")
      return response.writeHead(302, { Location: this.#authorize(searchParams) }).end();
    const form = new URLSearchParams(await text(request));
    const body = {
      "/.well-known/openid-configuration": () => this.#describe(),
      "/keys": () => ({
        keys: [{ ...this.#keys.publicKey.export({ format: "jwk" }), kid: "only" }],
      }),
      "/token": () => this.#redeem(form),
      "/userinfo": () => USER,
    }[pathname]?.();
    response.writeHead(body ? 200 : 400, { "Content-Type": "application/json" });
    response.end(JSON.stringify(body ?? { error: "invalid_request" }));
  }
}
