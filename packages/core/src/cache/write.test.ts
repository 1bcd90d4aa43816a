import { expect, test } from "vitest";
import { ConfigMap } from "../kinds/index.ts";
import { Write } from "./write.ts";

test("a write that changed nothing does not claim another's edit, though the cache lacked our last change", () => {
  const entry = (manager: string) => ({ manager, fieldsV1: { "f:spec": { [`f:${manager}`]: {} } } });
  const at = (resourceVersion: string, us: number, them: number) => ({
    metadata: { resourceVersion, managedFields: [entry("us"), entry("them")] },
    spec: { us, them },
  });
  const [cached, ours, theirs] = [at("1", 0, 0), at("2", 1, 0), at("3", 1, 1)];
  const write = new Write(
    {},
    "shop/home",
    { verb: "patch", kind: ConfigMap, query: { fieldManager: "us" } },
    cached,
  );
  write.settle({ type: "stored", object: theirs, created: false });
  expect(write.made({ key: "shop/home", previous: ours, current: theirs, source: "watch", writes: [] })).toBe(
    false,
  );
});

test("a step is compared once, however many readers ask whether a write made it", () => {
  let looks = 0;
  const previous = {
    metadata: { resourceVersion: "1", managedFields: [] },
    get data() {
      looks++;
      return { a: "1" };
    },
  };
  const current = { metadata: { resourceVersion: "2", managedFields: [] }, data: { a: "2" } };
  const write = new Write({}, "shop/home", { verb: "patch", kind: ConfigMap }, previous);
  const change = { key: "shop/home", previous, current, source: "watch", writes: [] };
  write.settle({ type: "stored", object: current, created: false });
  write.made(change);
  const looksOfOne = looks;
  write.made(change);
  expect([looksOfOne > 0, looks]).toEqual([true, looksOfOne]);
});
