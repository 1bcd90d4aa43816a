import type { Path } from "../finding/index.ts";
import type { OpenApiSchema } from "../input/index.ts";
import type { Report } from "./report.ts";

/** One schema in a version's tree, and what its place there implies. */
export interface Site {
  readonly schema: OpenApiSchema;
  readonly path: Path;
  readonly report: Report;
  readonly isRoot: boolean;
  /** The way to it from the object or an embedded one, if that leads through `apiVersion`, `kind` or `metadata`. */
  readonly inMetadata?: Path;
  /** Whether it is within the values of a map, whose defaults the server does not check. */
  readonly inMap: boolean;
  /** Where it is, if a default cannot be there. */
  readonly noDefault?: string;
  /** Whether a list above it has no keys, so that the server cannot tell which old value is whose. */
  readonly uncorrelated: boolean;
  /** The lists and maps above it that have no limit on their size. */
  readonly unbounded: readonly Site[];
}

/** Reports an error at one of a schema's keywords. */
export function refuse({ report, path }: Site, code: string, keyword: string | Path, message: string): void {
  report.error(code, [...path, ...(typeof keyword === "string" ? [keyword] : keyword)], message, true);
}
