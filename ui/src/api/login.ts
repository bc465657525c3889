// The ways to get a token. None sends the present token, which may be one that has lapsed.
import { endpoint, request } from "./http";
import type { AuthUrl, ExchangedToken, Token } from "./types";

const KEY = "drover.login";
const PATIENCE = 60_000;

/** Nomad's page has this address too, so a provider that was set up for it needs no change. */
export const CALLBACK_PATH = "/ui/settings/tokens";

/** What the tab keeps while its user is with the provider. */
export interface Departure {
  method: string;
  nonce: string;
  remember: boolean;
  /** The address within the page that was left. */
  from: string;
}

async function ask<T>(route: string[], body: object): Promise<T> {
  const response = await request(endpoint(["acl", ...route]), {
    method: "PUT",
    body: JSON.stringify(body),
    secret: "",
    signal: AbortSignal.timeout(PATIENCE),
  });
  return (await response.json()) as T;
}

export function exchangeJwt(method: string, jwt: string): Promise<Token> {
  return ask(["login"], { AuthMethodName: method, LoginToken: jwt });
}

export async function exchangeOneTimeToken(secret: string): Promise<Token> {
  const body = { OneTimeSecretID: secret };
  return (await ask<ExchangedToken>(["token", "onetime", "exchange"], body)).Token;
}

/** A page that is served by plain HTTP has no `randomUUID`. */
function newNonce(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(20));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function oidcFields({ method, nonce }: Departure) {
  return {
    AuthMethodName: method,
    ClientNonce: nonce,
    RedirectURI: location.origin + CALLBACK_PATH,
  };
}

export async function leaveForProvider(method: string, remember: boolean): Promise<void> {
  const from = location.pathname + location.search;
  const departure = { method, nonce: newNonce(), remember, from };
  const { AuthURL } = await ask<AuthUrl>(["oidc", "auth-url"], oidcFields(departure));
  // The address comes from the provider's own description.
  if (!/^https?:\/\//i.test(AuthURL)) throw new Error("The provider's address is no web address.");
  sessionStorage.setItem(KEY, JSON.stringify(departure));
  location.assign(AuthURL);
}

/** Gives it only once. */
export function takeDeparture(): Departure | null {
  const text = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return text ? (JSON.parse(text) as Departure) : null;
}

/** `answer` is the query with which the provider sent the user back. */
export function exchangeCode(departure: Departure, answer: URLSearchParams): Promise<Token> {
  return ask(["oidc", "complete-auth"], {
    ...oidcFields(departure),
    Code: answer.get("code") ?? "",
    State: answer.get("state") ?? "",
    Iss: answer.get("iss") ?? "",
  });
}
