import { useState } from "preact/hooks";
import { ApiError, endpoint, messageOf, request } from "../api/http";
import { useApi } from "../api/live";
import { exchangeJwt, leaveForProvider } from "../api/login";
import { useRights } from "../api/rights";
import { signIn, signOut, token } from "../api/token";
import type { AuthMethodStub, Token } from "../api/types";
import { Checkbox, type Option, Select, TextField } from "../components/Fields";
import { Card, Facts, Page } from "../components/Layout";
import { Empty, Loaded, Note, Unread } from "../components/States";
import { Relative } from "../components/Time";
import { useStore } from "../lib/store";

export function useOwnToken() {
  const [{ hasAcls }, secret] = [useRights(), useStore(token)];
  return useApi<Token>(hasAcls && secret ? endpoint(["acl", "token", "self"]) : null, "once");
}

/** No auth method has this name. */
const BY_TOKEN = "";

async function signInByToken(secret: string, remember: boolean): Promise<void> {
  try {
    await request(endpoint(["acl", "capabilities"]), { secret });
  } catch (error) {
    if (ApiError.from(error).status !== 403) throw error;
    throw new Error("That token is unknown, or has expired.");
  }
  signIn(secret, remember);
}

async function signInBy(method: AuthMethodStub | undefined, secret: string, remember: boolean) {
  if (!method) await signInByToken(secret, remember);
  else if (method.Type === "OIDC") await leaveForProvider(method.Name, remember);
  else signIn((await exchangeJwt(method.Name, secret)).SecretID, remember);
}

function SignInForm() {
  const reading = useApi<AuthMethodStub[]>(endpoint(["acl", "auth-methods"]), "once");
  const [choice, setChoice] = useState<string>();
  const [secret, setSecret] = useState("");
  const [remember, setRemember] = useState(false);
  const [refusal, setRefusal] = useState("");
  const [isBusy, setBusy] = useState(false);
  const methods = reading.data ?? [];
  const method = methods.find((each) =>
    choice === undefined ? each.Default : each.Name === choice,
  );
  const name = method?.Name ?? BY_TOKEN;

  const choose = (next: string) => {
    setChoice(next);
    setSecret("");
    setRefusal("");
  };
  const type = (text: string) => {
    setChoice(name); // A list that comes late must not take the field away.
    setSecret(text);
  };
  const submit = () => {
    if (isBusy) return;
    setBusy(true);
    setRefusal("");
    signInBy(method, secret.trim(), remember)
      .catch((error: unknown) => setRefusal(messageOf(error)))
      .finally(() => setBusy(false));
  };
  return (
    <form
      class="card card-body"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <Unread what="The other ways to sign in" reading={reading} />
      {methods.length > 0 && (
        <Select
          label="Method"
          value={name}
          onChange={choose}
          options={[
            ...methods.map(({ Name, Type }): Option => [Name, `${Name} (${Type})`]),
            [BY_TOKEN, "An ACL token"],
          ]}
        />
      )}
      {method?.Type === "OIDC" ? (
        <p class="muted">You sign in at the provider, and then come back here.</p>
      ) : (
        <TextField
          label={method ? "JWT" : "Token"}
          type="password"
          placeholder={method ? "Paste it here" : "Its secret id"}
          required
          pattern="\s*[!-~]+\s*"
          autofocus
          value={secret}
          onChange={type}
        />
      )}
      <Checkbox
        label="Remember it in this browser"
        hint="Otherwise only this tab has it"
        value={remember}
        onChange={setRemember}
      />
      {refusal && <Note tone="bad">{refusal}</Note>}
      <button class="primary" aria-busy={isBusy}>
        {isBusy ? "Signing in…" : "Sign in"}
      </button>
    </form>
  );
}

/** Stands in for any view, which then opens at the same address. */
export function SignIn({ problem }: { problem?: string }) {
  return (
    <div class="stack narrow-page">
      <Page title="Sign in" actions={problem && <button onClick={signOut}>Sign out</button>}>
        {problem ? (
          <Note tone="warn">{problem}</Note>
        ) : (
          <p class="muted">
            This cluster has ACLs. An administrator makes a token with{" "}
            <code>drover acl token create</code>.
          </p>
        )}
        <SignInForm />
      </Page>
    </div>
  );
}

export function TokenView() {
  const [{ hasAcls }, secret, own] = [useRights(), useStore(token), useOwnToken()];
  if (!hasAcls) {
    return (
      <Page title="Token">
        <Empty icon="key" title="This cluster has no ACLs">
          Whoever can reach it may do anything, and no token is needed.
        </Empty>
      </Page>
    );
  }
  if (!secret) return <SignIn />;
  return (
    <div class="stack narrow-page">
      <Page title="Token" actions={<button onClick={signOut}>Sign out</button>}>
        <Loaded reading={own}>
          {({ Name, Type, Policies, Roles, ExpirationTime }) => (
            <Card title="Signed in">
              <Facts
                facts={{
                  Name,
                  Type,
                  Policies: Policies.join(", "),
                  Roles: (Roles ?? []).map((role) => role.Name).join(", "),
                  Expires: ExpirationTime ? <Relative at={ExpirationTime} /> : "never",
                }}
              />
            </Card>
          )}
        </Loaded>
        <h2>Use another</h2>
        <SignInForm />
      </Page>
    </div>
  );
}
