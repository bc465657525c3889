import { useCallback } from "preact/hooks";
import { endpoint, request } from "../../api/http";
import { useApi } from "../../api/live";
import { useAnswer } from "../../api/question";
import type { Allocation, FileInfo } from "../../api/types";
import { links } from "../../app/links";
import { useParameter } from "../../app/location";
import { ActionButton } from "../../components/ActionButton";
import { Icon } from "../../components/Icon";
import { Crumbs } from "../../components/Layout";
import { Empty, Loaded } from "../../components/States";
import { LongTable } from "../../components/Table";
import { Relative } from "../../components/Time";
import { bytes } from "../../lib/format";
import { printable } from "../../lib/text";

const MOST_SHOWN = 256 * 1024;
/** A download passes through the browser's memory, since a plain link could carry no token. */
const MOST_DOWNLOADED = 512 * 2 ** 20;

interface Place {
  allocation: string;
  path: string;
}

function urlOf(verb: string, { allocation, path }: Place, limit?: number): string {
  return endpoint(["client", "fs", verb, allocation], { path: `/${path}`, limit });
}

function Folder(place: Place) {
  const listing = useApi<FileInfo[]>(urlOf("ls", place), "once");
  const hrefOf = ({ Name }: FileInfo) =>
    links.allocation(place.allocation, "fs", { path: place.path ? `${place.path}/${Name}` : Name });
  const table = (files: FileInfo[]) => (
    <LongTable
      label="Files"
      rows={files.toSorted((a, b) => Number(b.IsDir) - Number(a.IsDir))}
      perPage={100}
      keyOf={(file) => file.Name}
      columns={[
        {
          title: "Name",
          cell: (file) => (
            <a class="with-icon" href={hrefOf(file)}>
              <Icon name={file.IsDir ? "folder" : "file"} />
              {file.Name}
            </a>
          ),
        },
        { title: "Size", cell: (file) => (file.IsDir ? "" : bytes(file.Size)) },
        { title: "Mode", minor: true, cell: (file) => <span class="id">{file.FileMode}</span> },
        { title: "Changed", minor: true, cell: (file) => <Relative at={file.ModTime} /> },
      ]}
    />
  );
  return (
    <div class="card">
      <Loaded reading={listing}>
        {(files) => (files.length ? table(files) : <Empty icon="folder" title="An empty folder" />)}
      </Loaded>
    </div>
  );
}

async function download(url: string, name: string): Promise<void> {
  const content = await (await request(url)).blob();
  // With any other type, the file could be opened as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function File({ file, ...place }: Place & { file: FileInfo }) {
  const url = urlOf("readat", place, MOST_SHOWN);
  const content = useAnswer(
    useCallback(async (signal: AbortSignal) => (await request(url, { signal })).text(), [url]),
  );
  const show = (text: string) => {
    if (text === "") return <Empty title="An empty file" />;
    if (text.includes("\0")) return <Empty title="This file is not text" />;
    return <pre tabIndex={0}>{printable(text)}</pre>;
  };
  return (
    <div class="console">
      <header>
        <span>
          {file.Size > MOST_SHOWN && `The first ${bytes(MOST_SHOWN)} of `}
          {bytes(file.Size)}
        </span>
        {file.Size <= MOST_DOWNLOADED && (
          <ActionButton
            label="Download"
            done={`Downloaded ${file.Name}`}
            action={() => download(urlOf("cat", place), file.Name)}
          />
        )}
      </header>
      <Loaded reading={content}>{show}</Loaded>
    </div>
  );
}

function Entry(place: Place) {
  const info = useApi<FileInfo>(urlOf("stat", place), "once");
  return (
    <Loaded reading={info}>
      {(file) => (file.IsDir ? <Folder {...place} /> : <File {...place} file={file} />)}
    </Loaded>
  );
}

export function Files({ allocation: { ID } }: { allocation: Allocation }) {
  const names = useParameter("path")[0].split("/").filter(Boolean);
  const path = names.join("/");
  const crumbs = ["All files", ...names].map((label, depth) => ({
    label,
    href: links.allocation(ID, "fs", { path: names.slice(0, depth).join("/") }),
  }));
  return (
    <>
      <Crumbs label="Path" crumbs={crumbs} />
      <Entry key={path} allocation={ID} path={path} />
    </>
  );
}
