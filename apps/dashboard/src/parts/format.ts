import type { SourceLine } from "@trimtab/protocol/record";

const TIME = new Intl.DateTimeFormat(undefined, {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});
const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

/** `14:03:27`. A saved record may hold a time that is none. */
export function formatTime(time: number): string {
  return Number.isNaN(new Date(time).getTime()) ? "?" : TIME.format(time);
}

/** `12,000`, `0.5`. */
export function formatNumber(value: number): string {
  return NUMBER.format(value);
}

/** The address at which VS Code opens a line. Each part of the path stays a name, and none can be a host. */
export function editorHref({ file, line, column }: SourceLine): string {
  const parts = file
    .replace(/\p{Cs}/gu, "")
    .split(/[\\/]+/)
    .filter(Boolean);
  const path = parts.map((part, index) =>
    index === 0 && /^[a-z]:$/i.test(part) ? part : encodeURIComponent(part),
  );
  return `vscode://file/${path.join("/")}:${line}:${column}`;
}

/** A name that any file system takes. */
export function fileStem(...parts: string[]): string {
  return parts
    .join("-")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 100);
}
