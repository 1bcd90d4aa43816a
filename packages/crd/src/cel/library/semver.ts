// Semantic versions.
import { box, fail, order, type Box, type Semver } from "../value.ts";
import type { Overloads } from "./overloads.ts";

type Version = Box<"semver">;

const isNumber = (text: string) => /^\d+$/.test(text);
const isSound = (text: string) => !isNumber(text) || (!/^0./.test(text) && Number(text) < 2 ** 64);

/** Drops a `v` and leading zeros, and fills in a missing minor and patch. */
function normalized(text: string): string {
  const [major = "", minor, ...rest] = text.replace(/^v/, "").split(".");
  if (rest.length === 0 && /[-+]/.test(minor ?? major)) return "";
  const parts = [major, minor ?? "0", rest.length > 0 ? rest.join(".") : "0"];
  return parts.map((part) => part.replace(/^0+(?=\d)/, "")).join(".");
}

function parse(text: string, normalize = false): Semver | undefined {
  const match = /^(\d+\.\d+\.\d+)(?:-([-.\da-z]+))?(?:\+([-.\da-z]+))?$/i.exec(
    normalize ? normalized(text) : text,
  );
  if (!match) return undefined;
  const [, numbers = [], prerelease = [], build = []] = match.map((part: string | undefined) =>
    part?.split("."),
  );
  if ([...prerelease, ...build].includes("") || ![...numbers, ...prerelease].every(isSound)) return undefined;
  return { numbers: numbers.map(BigInt), prerelease };
}

function precedence({ value: a }: Version, { value: b }: Version): number {
  const byNumbers = a.numbers.map((number, at) => order(number, b.numbers[at] ?? 0n)).find(Boolean);
  if (byNumbers) return byNumbers;
  if (a.prerelease.length === 0 || b.prerelease.length === 0)
    return order(b.prerelease.length, a.prerelease.length);
  const byWords = a.prerelease.map((word, at) => {
    const other = b.prerelease[at];
    if (other === undefined) return 1;
    if (isNumber(word) !== isNumber(other)) return isNumber(word) ? -1 : 1;
    return isNumber(word) ? order(BigInt(word), BigInt(other)) : order(word, other);
  });
  return byWords.find(Boolean) ?? order(a.prerelease.length, b.prerelease.length);
}

const isSemver = (text: string, normalize?: boolean) => parse(text, normalize) !== undefined;
const semver = (text: string, normalize?: boolean) =>
  box("semver", parse(text, normalize) ?? fail(`${JSON.stringify(text)} is not a semantic version`));
const part = (at: number) => (version: Version) => version.value.numbers[at] ?? 0n;

/** Kubernetes' `semver` library. */
export const SEMVERS: Overloads = {
  "isSemver(string)": isSemver,
  "isSemver(string,bool)": isSemver,
  "semver(string)": semver,
  "semver(string,bool)": semver,
  ".major(semver)": part(0),
  ".minor(semver)": part(1),
  ".patch(semver)": part(2),
  ".isLessThan(semver,semver)": (a: Version, b: Version) => precedence(a, b) < 0,
  ".isGreaterThan(semver,semver)": (a: Version, b: Version) => precedence(a, b) > 0,
  ".compareTo(semver,semver)": (a: Version, b: Version) => BigInt(precedence(a, b)),
};
