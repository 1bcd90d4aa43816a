import { ConfigMap } from "@trimtab/core/kinds";
import { expect, test, vi } from "vitest";
import { Planned } from "./planned.ts";

test("a write wakes the watches of its own namespace and of all, and no others", async () => {
  const planned = new Planned();
  const watch = (namespace?: string) => {
    const { signal } = new AbortController();
    const request = { verb: "watch", kind: ConfigMap, namespace, query: { resourceVersion: "1" } } as const;
    const waits = vi.spyOn(signal, "addEventListener");
    return { waits, first: planned.watch(request, signal)[Symbol.asyncIterator]().next() };
  };
  const put = (namespace: string) =>
    planned.put(ConfigMap, { stored: undefined, current: undefined }, { metadata: { name: "a", namespace } });
  const [shop, bank, all] = [watch("shop"), watch("bank"), watch()];

  const inShop = put("shop");
  for (const { first } of [shop, all]) expect((await first).value).toEqual({ type: "ADDED", object: inShop });
  const inBank = put("bank");
  expect((await bank.first).value).toEqual({ type: "ADDED", object: inBank });
  expect(bank.waits).toHaveBeenCalledOnce();
});
