import { expect, test } from "vitest";
import { Pod } from "../kinds/core.ts";
import { checkDryRun } from "./dry-run-guard.ts";

const dry = { query: { dryRun: "All" } };
const check = (request) => () => checkDryRun({ kind: Pod, namespace: "shop", name: "a", ...request });

test.each([
  { verb: "get" },
  { verb: "watch" },
  { verb: "get", subresource: "log" },
  { verb: "patch", ...dry },
  { verb: "create", subresource: "eviction", ...dry },
  { verb: "delete", body: { dryRun: ["All"] } },
])("%j may be sent in a plan", (request) => expect(check(request)).not.toThrow());

test.each([
  { verb: "create" },
  { verb: "update", query: { dryRun: "" } },
  { verb: "delete", body: { propagationPolicy: "Background" }, ...dry },
  { verb: "create", subresource: "eviction", body: { deleteOptions: {} }, path: "/anywhere", ...dry },
  { verb: "get", subresource: "exec" },
  { verb: "get", subresource: "attach" },
  { verb: "get", subresource: "portforward" },
  { verb: "create", subresource: "proxy", ...dry },
])("%j is refused", (request) => expect(check(request)).toThrow("a plan sends only reads and dry runs"));
