const PATHS = {
  alert: "M8 2.2 14.3 13.3H1.7ZM8 6.5v3M8 11.3v.1",
  allocation: "M8 1.8 13.5 5v6L8 14.2 2.5 11V5ZM2.5 5 8 8.2 13.5 5M8 8.2v6",
  arrow: "M3 8h10M9 4l4 4-4 4",
  check: "m3 8.5 3.3 3.3L13 4.7",
  clock: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 4.8V8l2.2 1.4",
  close: "m4 4 8 8M12 4l-8 8",
  copy: "M6 6h7.5v7.5H6ZM3.5 10h-1V2.5H10v1",
  evaluation: "m2 4 1.3 1.3L5.5 3M8 4.2h6M2 11l1.3 1.3L5.5 10M8 11.2h6",
  file: "M3.5 2H9l3.5 3.5V14h-9ZM9 2v3.5h3.5",
  folder: "M2 3.5h4.2L7.7 5.3H14v7.7H2Z",
  job: "M2 5h12v8.5H2ZM5.5 5V2.8h5V5M2 9h12",
  jobset: "M1.5 6.3h4v3.4h-4ZM10.5 2h4v3.4h-4ZM10.5 10.6h4V14h-4ZM5.5 8H8m2.5-4.3H8v8.6h2.5",
  key: "M9 7a2.9 2.9 0 1 1-.1-.1ZM9 7l5-5M11.8 4.2l2 2",
  keyboard: "M1.5 4h13v8h-13ZM4.5 6.7h.1M8 6.7h.1M11.4 6.7h.1M5.5 9.5h5",
  logs: "M2.5 3.5h11M2.5 6.5h8M2.5 9.5h11M2.5 12.5h6",
  map: "M2 2h5v5H2ZM9 2h5v5H9ZM2 9h5v5H2ZM9 9h5v5H9Z",
  node: "M2 2.5h12v4.5H2ZM2 9h12v4.5H2ZM4.6 4.75h.1M4.6 11.25h.1",
  overview: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.3 10.3 14 14",
  server: "M13 4c0 2.7-10 2.7-10 0s10-2.7 10 0v8c0 2.7-10 2.7-10 0V4M3 8c0 2.7 10 2.7 10 0",
  theme: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 2v12M10 2.5v11M12 3.8v8.4",
  user: "M10.7 5a2.7 2.7 0 1 1-5.4 0 2.7 2.7 0 0 1 5.4 0ZM2.8 14c.5-5 9.9-5 10.4 0",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
