import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useMemo, useRef } from "preact/hooks";
import { endpoint, messageOf } from "../api/http";
import { type Reading, useApi } from "../api/live";
import { NO_RIGHTS, Rights, RightsContext, useRights } from "../api/rights";
import { token } from "../api/token";
import type { Capabilities } from "../api/types";
import { Empty, Loaded, Loading } from "../components/States";
import { useStore } from "../lib/store";
import { SignIn } from "../views/SignIn";
import { isSigningIn } from "./arrival";
import { Frame } from "./Frame";
import { links } from "./links";
import { Redirect, useAddress } from "./location";
import { type Route, routeOf } from "./routes";
import { sectionsFor } from "./sections";
import { View } from "./View";

/** A view that breaks leaves the rest of the page of use. */
function Contained({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((cause) => reportError(cause)) as [unknown, unknown];
  if (error === undefined) return <>{children}</>;
  return (
    <Empty icon="alert" tone="bad" title="This view has run into a bug">
      {messageOf(error)}
    </Empty>
  );
}

function Content({ route, access }: { route: Route; access: Reading<Capabilities> }) {
  const rights = useRights();
  // All that was read for one subject goes when another is opened. Its tabs share it.
  const subject = JSON.stringify({ ...route, tab: undefined });
  const shown = useRef(subject);
  useEffect(() => {
    // As after a page load, the keyboard goes on from the new content.
    if (shown.current !== subject && !document.activeElement?.matches("input"))
      document.querySelector("main")?.focus({ preventScroll: true });
    shown.current = subject;
  }, [subject]);
  if (access.error?.status === 403)
    return <SignIn problem={`Your token is not accepted: ${access.error.message}`} />;
  if (access.data && rights.allowsNothing && route.view !== "token")
    return <SignIn problem={token.value && "Your token may see no namespace and no node."} />;
  // Whoever may not see the overview begins at the first section that they may.
  const home = sectionsFor(rights)[0]?.href ?? links.overview;
  if (route.view === "overview" && home !== links.overview) return <Redirect to={home} />;
  return (
    <Loaded reading={access}>
      {() => (
        <Contained key={subject}>
          <View route={route} />
        </Contained>
      )}
    </Loaded>
  );
}

function Session() {
  const route = routeOf(useAddress());
  const access = useApi<Capabilities>(endpoint(["acl", "capabilities"]), "seldom");
  const rights = useMemo(() => (access.data ? new Rights(access.data) : NO_RIGHTS), [access.data]);
  return (
    <RightsContext.Provider value={rights}>
      <Frame route={route}>
        <Content route={route} access={access} />
      </Frame>
    </RightsContext.Provider>
  );
}

/** Nothing that one token has read is shown under another. */
export function App() {
  const secret = useStore(token);
  return useStore(isSigningIn) ? <Loading label="Signing in" /> : <Session key={secret} />;
}
