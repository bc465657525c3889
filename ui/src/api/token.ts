import { Store } from "../lib/store";

const KEY = "drover.token";

const stored = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "";

/** The secret that goes with every request; empty for the anonymous user. */
export const token = new Store(stored());

// Signing out of one tab signs out of all that share the token.
addEventListener("storage", () => token.set(stored()));

/** A token is kept for this tab alone, unless it is to be remembered. */
export function signIn(secret: string, remember: boolean): void {
  forget();
  (remember ? localStorage : sessionStorage).setItem(KEY, secret);
  token.set(secret);
}

export function signOut(): void {
  forget();
  token.set("");
}

function forget(): void {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}
