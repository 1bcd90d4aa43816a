// What a check is, and how a chain of them is followed.
import { ApiError, type Client, type Operator } from "@trimtab/core";
import type { Connection } from "@trimtab/core/client";
import type { Fleet } from "../shards/fleet.ts";

/** What every check may look at. */
export interface Installation {
  readonly operator: Operator;
  readonly connection: Connection;
  readonly client: Client;
  readonly fleet: Fleet;
  /** Where the user says that the operator is deployed. */
  readonly namespace: string | undefined;
  /** Whose permissions are checked, in place of the current identity's. */
  readonly serviceAccount: { readonly namespace: string; readonly name: string } | undefined;
  /** After how many seconds of deletion an object counts as stuck. */
  readonly stuckAfter: number;
  /** Whether the cluster is the local control plane. */
  readonly isLocal: boolean;
  readonly signal: AbortSignal;
}

/** `unchecked`: it could not be told. `skipped`: an earlier link is broken. Neither counts as passed. */
export type Finding =
  | { readonly status: "passed" | "unchecked" | "skipped"; readonly message: string }
  | { readonly status: "failed"; readonly message: string; readonly fix: string; readonly yaml?: string };

/** One link. Its name is in `--json`, and so is kept. */
export interface Check {
  readonly name: string;
  run(): Finding | Promise<Finding>;
}

/** Checks of which each rests on those before it, unless they are independent. */
export interface Chain {
  readonly name: string;
  readonly title: string;
  readonly checks: readonly Check[];
  readonly areIndependent?: boolean;
}

/** One area of an operator's health. It gives no chain if the operator has nothing of the sort. */
export type Examination = (installation: Installation) => Chain[] | Promise<Chain[]>;

/** What a chain's checks found. */
export interface ChainReport extends Pick<Chain, "name" | "title"> {
  readonly checks: readonly (Finding & { readonly name: string })[];
}

/** The link holds. */
export const passed = (message: string): Finding => ({ status: "passed", message });
/** The link is broken. */
export const failed = (message: string, fix: string, yaml?: string): Finding => ({
  status: "failed",
  message,
  fix,
  ...(yaml && { yaml }),
});
/** There is no telling. */
export const unchecked = (message: string): Finding => ({ status: "unchecked", message });

/** Runs checks up to the first that fails, since those after it would only repeat its fault in other words. */
export async function follow({ name, title, checks, areIndependent }: Chain): Promise<ChainReport> {
  const found: ChainReport["checks"][number][] = [];
  for (const check of checks) {
    const isBroken = !areIndependent && found.some(({ status }) => status === "failed");
    const finding: Finding = isBroken ? { status: "skipped", message: "" } : await attempt(check);
    found.push({ name: check.name, ...finding });
  }
  return { name, title, checks: found };
}

async function attempt(check: Check): Promise<Finding> {
  try {
    return await check.run();
  } catch (error) {
    // With no answer or no credentials, nothing at all can be told.
    if (!(error instanceof ApiError) || error.code === undefined || error.code === 401) throw error;
    return unchecked(error.message);
  }
}
