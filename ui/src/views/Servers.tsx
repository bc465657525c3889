import { endpoint } from "../api/http";
import { useApi } from "../api/live";
import type { Member, Members } from "../api/types";
import { Badge, Tag } from "../components/Badge";
import { Page } from "../components/Layout";
import { Loaded, Unread } from "../components/States";
import { Table } from "../components/Table";

const addressOf = ({ Addr, Port }: Member) => `${Addr.includes(":") ? `[${Addr}]` : Addr}:${Port}`;

export function Servers() {
  const reading = useApi<Members>(endpoint(["agent", "members"]), "watch");
  const leader = useApi<string>(endpoint(["status", "leader"]));
  const nameOf = (server: Member) => (
    <>
      <b>{server.Name}</b> {addressOf(server) === leader.data && <Tag tone="busy">leader</Tag>}
    </>
  );
  return (
    <Page title="Servers">
      <Unread what="The name of the leader" reading={leader} />
      <div class="card">
        <Loaded reading={reading}>
          {({ Members }) => (
            <Table
              label="Servers"
              rows={Members}
              keyOf={addressOf}
              columns={[
                { title: "Server", cell: nameOf },
                { title: "Status", cell: (server) => <Badge state={server.Status} /> },
                { title: "Address", minor: true, cell: addressOf },
                { title: "Datacenter", minor: true, cell: (server) => server.Tags.dc },
                { title: "Version", cell: (server) => server.Tags.drover },
              ]}
            />
          )}
        </Loaded>
      </div>
    </Page>
  );
}
