import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../api/http";
import { type Pace, useApi } from "../api/live";
import { classes, number } from "../lib/format";
import { useSettled } from "../lib/hooks";
import { Empty, Loaded } from "./States";

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** Left out on a narrow screen. */
  minor?: boolean;
  /** Holds buttons, at the row's end, and shows no title. */
  actions?: boolean;
}

interface TableProps<T> {
  label: string;
  columns: (Column<T> | false)[];
  keyOf: (row: T) => string;
}

export function Table<T>({ label, columns, keyOf, rows }: TableProps<T> & { rows: T[] }) {
  const shown = columns.filter((column) => column !== false);
  const classOf = (column: Column<T>) =>
    classes(column.minor && "minor", column.actions && "actions");
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map((column) => (
              <th key={column.title} scope="col" class={classOf(column)}>
                <span>{column.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} data-item>
              {shown.map((column) => (
                <td key={column.title} class={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  /** From 0. */
  page: number;
  onPrevious: () => void;
  onNext?: () => void;
}

function Pager({ page, onPrevious, onNext }: PagerProps) {
  if (page === 0 && !onNext) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>Page {number(page + 1)}</span>
      <button type="button" disabled={page === 0} onClick={onPrevious}>
        Previous
      </button>
      <button type="button" disabled={!onNext} onClick={onNext}>
        Next
      </button>
    </nav>
  );
}

/** For rows that came all at once, and may be many. */
export function LongTable<T>({
  rows,
  perPage = 25,
  ...table
}: TableProps<T> & {
  rows: T[];
  perPage?: number;
}) {
  const [asked, setPage] = useState(0);
  const last = Math.max(Math.ceil(rows.length / perPage) - 1, 0);
  const page = Math.min(asked, last);
  return (
    <>
      <Table {...table} rows={rows.slice(page * perPage, (page + 1) * perPage)} />
      <Pager
        page={page}
        onPrevious={() => setPage(page - 1)}
        onNext={page < last ? () => setPage(page + 1) : undefined}
      />
    </>
  );
}

export interface Paging {
  url: string;
  pace?: Pace;
  perPage?: number;
  empty: ComponentChildren;
}

/** Reads one page of a list at a time. Another URL, as for another filter, starts at the first. */
export function usePage<T>({ url: asked, pace, perPage = 50 }: Omit<Paging, "empty">) {
  const url = useSettled(asked);
  const [trail, setTrail] = useState({ url, tokens: [] as string[] });
  const tokens = trail.url === url ? trail.tokens : [];
  const query = { per_page: perPage, next_token: tokens.at(-1) };
  const reading = useApi<T[]>(withQuery(url, query), pace);
  const { nextToken } = reading;
  const pager = (
    <Pager
      page={tokens.length}
      onPrevious={() => setTrail({ url, tokens: tokens.slice(0, -1) })}
      onNext={nextToken ? () => setTrail({ url, tokens: [...tokens, nextToken] }) : undefined}
    />
  );
  return { reading, pager };
}

export function PagedTable<T>({ url, pace, perPage, empty, ...table }: TableProps<T> & Paging) {
  const { reading, pager } = usePage<T>({ url, pace, perPage });
  const nothing = reading.nextToken ? <Empty title="No match yet: Next searches on" /> : empty;
  return (
    <div aria-busy={reading.isStale}>
      <Loaded reading={reading}>
        {(rows) => (rows.length === 0 ? nothing : <Table {...table} rows={rows} />)}
      </Loaded>
      {pager}
    </div>
  );
}
