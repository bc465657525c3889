import { endpoint, withQuery } from "../api/http";
import { useApi } from "../api/live";
import type { Deployment, Match } from "../api/types";
import { links, linkTo } from "../app/links";
import { Redirect, useAddress } from "../app/location";
import { KINDS } from "../components/kinds";
import { Page } from "../components/Layout";
import { keyOfMatch, MatchLabel } from "../components/MatchLabel";
import { Empty, Loaded } from "../components/States";

interface Props {
  text: string;
  kind?: Match["Kind"];
  tab?: string;
}

/** The one that the text must mean, if there is just one. As in the CLI, "default" comes first. */
function meantBy(text: string, matches: Match[]): Match | undefined {
  const exact = matches.filter(({ ID, Name }) => ID === text || Name === text);
  const ranks = [
    exact.filter(({ Namespace }) => Namespace === "default"),
    exact,
    matches.filter(({ ID }) => ID.startsWith(text)),
  ];
  const best = ranks.find((rank) => rank.length > 0);
  return best?.length === 1 ? best[0] : undefined;
}

function Matches({ text, kind, tab, matches }: Props & { matches: Match[] }) {
  const { searchParams } = useAddress();
  const fitting = matches.filter((match) => !kind || match.Kind === kind);
  const meant = meantBy(text, fitting);
  const task = searchParams.get("task") ?? undefined;
  if (meant) return <Redirect to={withQuery(linkTo(meant, tab), { task })} />;
  return (
    <Page title={`Search for “${text}”`}>
      <div class="card">
        {fitting.length === 0 && (
          <Empty icon="search" title="Not found">
            No {kind ? KINDS[kind].name : "record"} that you may see has that name or id. It may
            have been deleted or collected.
          </Empty>
        )}
        <ul class="matches">
          {fitting.map((match) => (
            <li key={keyOfMatch(match)} data-item>
              <a href={linkTo(match, tab)}>
                <MatchLabel match={match} />
              </a>
            </li>
          ))}
        </ul>
      </div>
    </Page>
  );
}

/** Leads from a name or the prefix of an id to its view, or lists what it could mean. */
export function Find(props: Props) {
  const reading = useApi<Match[]>(endpoint(["find", props.text]), "once");
  return <Loaded reading={reading}>{(matches) => <Matches {...props} matches={matches} />}</Loaded>;
}

/** A deployment is shown with its job. */
export function FindDeployment({ id }: { id: string }) {
  const reading = useApi<Deployment>(endpoint(["deployment", id]), "once");
  return (
    <Loaded reading={reading}>
      {({ JobID, Namespace }) => (
        <Redirect to={links.job(JobID, Namespace, "deployments", { deployment: id })} />
      )}
    </Loaded>
  );
}
