/** Figures as people read them. */

const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const MOMENTS = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export const formatCount = (count: number): string => WHOLE_NUMBERS.format(count);

/** A count that may be only a lower bound. */
export const formatCalls = (count: number, isLowerBound = false): string =>
  (isLowerBound ? "≥ " : "") + formatCount(count);

export const UNKNOWN_CALLS = "?";
export const SAMPLED_HINT = "Its time is estimated from samples, and its calls are unknown";

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

export function formatDuration(us: number): string {
  if (us >= 999_500) return `${(us / 1e6).toFixed(2)} s`;
  if (us >= 999.5) return `${(us / 1e3).toFixed(us >= 99_950 ? 0 : 1)} ms`;
  if (us > 0 && us < 0.9995) return `${(us * 1e3).toFixed(0)} ns`;
  return `${us.toFixed(us < 9.95 && !Number.isInteger(us) ? 1 : 0)} µs`;
}

export const formatTime = (us: number, isRough: boolean): string => (isRough ? "~" : "") + formatDuration(us);

/** A point in time, with the digits needed to tell it from one that is `step` away. */
export function formatMoment(us: number, step: number): string {
  const [unit, size] = us >= 1e6 || step >= 1e6 ? ["s", 1e6] : ["ms", 1e3];
  const digits = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${(us / size).toFixed(digits)} ${unit}`;
}

export function formatBytes(count: number): string {
  if (count >= 1e9) return `${(count / 1e9).toFixed(1)} GB`;
  if (count >= 1e6) return `${(count / 1e6).toFixed(1)} MB`;
  return count >= 1e3 ? `${(count / 1e3).toFixed(1)} kB` : `${Math.round(count)} B`;
}

export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return `${percent.toFixed(percent >= 99.95 ? 0 : 1)}%`;
}

export function formatChange(change: number, format: (size: number) => string): string {
  return change === 0 ? "–" : `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`;
}

export function formatDate(date: Date): string {
  return Number.isNaN(date.getTime()) ? "" : DATES.format(date);
}

export function formatUrl(url: string): string {
  return url.replace(/^https?:\/\//, "").replace(/\/$/, "");
}

/** Each address in the text becomes its last part. */
export const shortUrls = (text: string): string => text.replace(/\w+:\/\/[^\s?]*\/(?=[^\s?])/g, "");

/** For a run that has no label: its app and when it began, which tells it from that app's other runs. */
export function defaultName(app: string, began: Date): string {
  const short = app.includes("://") ? formatUrl(app) : app.split(/[\\/]/).filter(Boolean).slice(-2).join("/");
  return [short, began.getTime() ? MOMENTS.format(began) : ""].filter(Boolean).join(" · ");
}

export const FORMAT_OF_UNIT = { count: formatCount, time: formatDuration, bytes: formatBytes };
