// Signs in with what the page's first address brings: a one-time token, or a provider's answer.
import { ApiError, messageOf } from "../api/http";
import { CALLBACK_PATH, exchangeCode, exchangeOneTimeToken, takeDeparture } from "../api/login";
import { signIn } from "../api/token";
import { announce } from "../components/Toasts";
import { Store } from "../lib/store";
import { navigate } from "./location";

/** Meanwhile no view is shown, since that would be read with the token from before. */
export const isSigningIn = new Store(false);

async function withOneTimeToken(url: URL): Promise<void> {
  const secret = url.searchParams.get("ott") ?? "";
  url.searchParams.delete("ott");
  navigate(url.pathname + url.search, { replace: true });
  try {
    signIn((await exchangeOneTimeToken(secret)).SecretID, false);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 403)) throw error;
    throw new Error("the link has been used, or has expired");
  }
}

async function withProvidersAnswer({ searchParams: answer }: URL): Promise<void> {
  const departure = takeDeparture();
  navigate(departure?.from ?? CALLBACK_PATH, { replace: true });
  // Anybody can write such an address, so not even its error is shown.
  if (!departure) throw new Error("it was not begun in this tab");
  const refusal = answer.get("error_description") ?? answer.get("error");
  if (refusal !== null) throw new Error(`the provider says: ${refusal}`);
  signIn((await exchangeCode(departure, answer)).SecretID, departure.remember);
}

function wayIn({ pathname, searchParams }: URL) {
  if (searchParams.has("ott")) return withOneTimeToken;
  const isAnswer = searchParams.has("code") || searchParams.has("error");
  return pathname === CALLBACK_PATH && isAnswer ? withProvidersAnswer : undefined;
}

/** The secret has left the address when this returns, and before any request is made. */
export function arrive(): void {
  const url = new URL(location.href);
  const way = wayIn(url);
  if (!way) return;
  isSigningIn.set(true);
  way(url)
    .catch((error: unknown) => announce(`Signing in failed: ${messageOf(error)}`, "bad"))
    .finally(() => isSigningIn.set(false));
}
