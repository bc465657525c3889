import { useState } from "preact/hooks";
import { ApiError, endpoint, request } from "../api/http";
import { useApi } from "../api/live";
import { useRights } from "../api/rights";
import { signIn, signOut, token } from "../api/token";
import type { Token } from "../api/types";
import { Checkbox, TextField } from "../components/Fields";
import { Card, Facts, Page } from "../components/Layout";
import { Empty, Loaded, Note } from "../components/States";
import { Relative } from "../components/Time";
import { useStore } from "../lib/store";

export function useOwnToken() {
  const [{ hasAcls }, secret] = [useRights(), useStore(token)];
  return useApi<Token>(hasAcls && secret ? endpoint(["acl", "token", "self"]) : null, "once");
}

function SignInForm() {
  const [secret, setSecret] = useState("");
  const [remember, setRemember] = useState(false);
  const [refusal, setRefusal] = useState("");
  const submit = async () => {
    try {
      await request(endpoint(["acl", "capabilities"]), { secret: secret.trim() });
      signIn(secret.trim(), remember);
    } catch (cause) {
      const error = ApiError.from(cause);
      setRefusal(error.status === 403 ? "That token is unknown, or has expired." : error.message);
    }
  };
  return (
    <form
      class="card card-body"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <TextField
        label="Token"
        type="password"
        placeholder="Its secret id"
        required
        pattern="\s*[!-~]+\s*"
        autofocus
        value={secret}
        onChange={setSecret}
      />
      <Checkbox
        label="Remember it in this browser"
        hint="Otherwise only this tab has it"
        value={remember}
        onChange={setRemember}
      />
      {refusal && <Note tone="bad">{refusal}</Note>}
      <button class="primary">Sign in</button>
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
          {({ Name, Type, Policies, ExpirationTime }) => (
            <Card title="Signed in">
              <Facts
                facts={{
                  Name,
                  Type,
                  Policies: Policies.join(", "),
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
