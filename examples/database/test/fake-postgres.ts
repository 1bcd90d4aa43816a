// The simulated node runs no containers. This answers the operator's three commands as PostgreSQL would.
import { isDeepStrictEqual } from "node:util";
import { isReady } from "trimtab";
import { Pod } from "trimtab/kinds";
import type { ControlPlane, SimulatedExec } from "trimtab/testing";
import { INSPECT, PROMOTE, STEP_DOWN } from "../src/postgres.ts";

/** The servers of a Database named shop. As on real volumes, their roles outlast their Pods. */
export class FakePostgres {
  readonly primaries = new Set(["shop-0"]);
  /** The servers that have missed the end of the primary's log. */
  readonly behind = new Set<string>();
  /** The servers on which psql fails. */
  readonly silent = new Set<string>();
  /** Each change of a role, with the version that each server then ran. */
  readonly history: string[] = [];
  readonly #plane: ControlPlane;

  constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  async exec({ namespace, pod, argv }: SimulatedExec) {
    const pods = () => this.#plane.client.list(Pod, { namespace, labels: { database: "shop" } });
    if (this.silent.has(pod)) return { exitCode: 2, stderr: "psql: error: connection to server failed" };
    if (isDeepStrictEqual(argv, INSPECT)) {
      if (!this.primaries.has(pod)) return { stdout: `replica|${this.behind.has(pod) ? 9000 : 10_000}|0\n` };
      const replicas = (await pods()).filter((it) => isReady(it) && !this.primaries.has(it.metadata.name));
      return { stdout: `primary||${replicas.length}\n` };
    }
    const promotes = isDeepStrictEqual(argv, PROMOTE);
    if (!promotes && !isDeepStrictEqual(argv, STEP_DOWN)) throw new Error(`Unknown: ${argv.join(" ")}`);
    if (promotes) this.primaries.add(pod);
    else this.primaries.delete(pod);
    const versions = (await pods()).map(versionOf).join(" ");
    this.history.push(`${pod} ${promotes ? "is promoted" : "steps down"} at ${versions}`);
    return {};
  }
}

export const versionOf = ({ spec }: Pod) => /\d+\.\d+/.exec(spec?.containers?.[0]?.image ?? "")?.[0];
