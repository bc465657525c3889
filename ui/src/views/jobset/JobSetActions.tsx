import { put, remove } from "../../api/http";
import type { JobSet } from "../../api/manifest";
import { type Premise, premiseAbout } from "../../api/premise";
import { useRights } from "../../api/rights";
import { links } from "../../app/links";
import { ActionButton } from "../../components/ActionButton";
import { Confirm } from "../../components/Confirm";
import { Opener } from "../../components/Dialog";
import { count } from "../../lib/format";
import { changeUrl, setUrl } from "./requests";

interface Props {
  set: JobSet;
}

/** It is the same set, and has not been suspended or resumed. */
function premiseOf(set: JobSet): Premise {
  const { name, namespace } = set.metadata;
  return premiseAbout(`The job set ${name}`, setUrl(name, namespace), set, (each) => [
    each.metadata.uid,
    each.spec.suspend,
  ]);
}

function stops({ status: { activeMembers = 0, state } }: JobSet): string {
  if (activeMembers > 0) return `${count(activeMembers, "member")} will be stopped. `;
  return /^(running|restarting)$/.test(state) ? "Any member that starts will be stopped. " : "";
}

function SuspendDialog({ set }: Props) {
  const { name } = set.metadata;
  return (
    <Confirm
      title={`Suspend ${name}?`}
      verb="Suspend"
      danger
      done={`Suspended ${name}`}
      premise={premiseOf(set)}
      action={() => put(changeUrl(set, "suspend"), {})}
    >
      <p>{stops(set)}That counts as no failure, and what has finished stays finished.</p>
    </Confirm>
  );
}

function DeleteDialog({ set }: Props) {
  const { name } = set.metadata;
  return (
    <Confirm
      title={`Delete ${name}?`}
      verb="Delete"
      danger
      done={`Deleted ${name}`}
      leadsTo={links.jobSets}
      premise={premiseOf(set)}
      action={() => remove(changeUrl(set))}
    >
      <p>{stops(set)}Its jobs and their logs are deleted. This cannot be undone.</p>
    </Confirm>
  );
}

export function JobSetActions({ set }: Props) {
  const rights = useRights();
  const { name, namespace } = set.metadata;
  const { state, completionTime } = set.status;
  const maySteer = rights.may("submit-job", namespace) && !completionTime;
  return (
    <>
      {maySteer && state === "suspended" && (
        <ActionButton
          label="Resume"
          done={`Resumed ${name}`}
          action={() => put(changeUrl(set, "resume"), {})}
        />
      )}
      {maySteer && state !== "suspended" && (
        <Opener label="Suspend">
          <SuspendDialog set={set} />
        </Opener>
      )}
      {rights.may("purge-job", namespace) && (
        <Opener label="Delete" class="danger">
          <DeleteDialog set={set} />
        </Opener>
      )}
    </>
  );
}
