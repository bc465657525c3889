const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** The API gives nanoseconds, or a date in RFC 3339. The page counts in milliseconds. */
export function millis(time: number | string): number {
  return typeof time === "number" ? time / 1e6 : Date.parse(time);
}

/** As in "1h 5m": at most `precision` units, from the largest that is not zero. */
export function duration(milliseconds: number, precision = 2): string {
  if (milliseconds >= 1 && milliseconds < 999.5) return `${Math.round(milliseconds)}ms`;
  let rest = Math.round(Math.max(milliseconds, 0) / 1000);
  const largest = UNITS.findIndex(([, size]) => rest >= size);
  if (largest < 0) return "0s";
  const parts = UNITS.slice(largest, largest + precision).map(([unit, size]) => {
    const amount = Math.floor(rest / size);
    rest -= amount * size;
    return amount > 0 ? `${amount}${unit}` : "";
  });
  return parts.join(" ").trim();
}

/** As a timer shows it: "0:07", or "1:02:03". */
export function timeLeft(milliseconds: number): string {
  const seconds = Math.ceil(Math.max(milliseconds, 0) / 1000);
  if (seconds >= 86_400) return duration(milliseconds);
  const pad = (value: number) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes)}`;
  return `${head}:${pad(seconds)}`;
}

const TIME_OF_DAY = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "long",
});
const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const timeOfDay = (milliseconds: number): string => TIME_OF_DAY.format(milliseconds);
export const dateAndTime = (milliseconds: number): string => DATE_AND_TIME.format(milliseconds);
export const number = (value: number): string => NUMBER.format(value);

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

function scaled(value: number, step: number, units: string[]): string {
  const power = units.findLastIndex((_, index) => index === 0 || value >= step ** index);
  return `${number(value / step ** power)} ${units[power] ?? ""}`;
}

export const bytes = (size: number): string =>
  scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
export const mebibytes = (size: number): string => bytes(size * 2 ** 20);
export const megahertz = (speed: number): string => scaled(speed, 1000, ["MHz", "GHz", "THz"]);
export const shortId = (id: string): string => id.slice(0, 8);

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
