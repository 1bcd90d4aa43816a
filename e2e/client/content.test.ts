// Text and numbers that JavaScript and Go do not write alike.
import { ConfigMap } from "@trimtab/core/kinds";
import { describe, expect, test } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { plane } from "../support/plane.ts";
import { allowedOnly, failureOf, open, openProxied } from "./fixtures.ts";

const metadata = { name: "a" };
const TEXTS = [
  "a < b && b > c",
  "\u2028\u2029",
  "\b\f\0\v\x1f\n\r\t",
  "\x7f\x85\xa0\ufeff\uffff",
  "\ufffd é 😀",
  '"/\\u003c\\ud800\\',
  "half \ud83d",
  "\\\ude00",
];

test.for(TEXTS)("the text %j can be applied, and then passes a JSON patch's test", async (text) => {
  const { client } = await open();
  const applied = await client.apply(ConfigMap, { metadata, data: { text } });
  expect(applied.data).toEqual({ text: text.toWellFormed() });
  const same = [{ op: "test", path: "/data", value: { text } }] as const;
  await client.patch(ConfigMap, "a", same, { type: "json" });
  const other = [{ op: "test", path: "/data/text", value: `${text}<` }] as const;
  expect((await failureOf(client.patch(ConfigMap, "a", other, { type: "json" }))).code).toBe(422);

  await client.create(Widget, { metadata, spec: {} });
  const foreign = { [text]: [{ text }] };
  await client.setStatus(Widget, "a", { foreign });
  const nested = [{ op: "test", path: "/status/foreign", value: foreign }] as const;
  await client.patch(Widget, "a", nested, { type: "json" });
});

test("a status field with half a surrogate pair is written once", async () => {
  const { client, proxy } = await openProxied();
  await client.create(Widget, { metadata, spec: {} });
  for (const fields of [{ text: "\ud83d" }, { foreign: [new Date(0), "\\\ud83d"] as never }]) {
    await client.setStatus(Widget, "a", fields);
    proxy.clearLog();
    await client.setStatus(Widget, "a", fields);
    expect(proxy.writes).toEqual([]);
  }
});

describe("an update of an object with integers above 2^53", () => {
  const atStatus = { subresource: "status" } as const;
  // These two round to the same number.
  const [FIRST, SECOND] = ["1234567890123456789", "1234567890123456790"];

  /** A Widget with this JSON text in `status.foreign`. kubectl writes and reads it, since Go is exact. */
  async function holding(json: string) {
    const opened = await openProxied();
    const { client, namespace } = opened;
    await client.create(Widget, { metadata, spec: {} });
    const target = ["widgets.runtime.example.com", "a", "-n", namespace];
    const patch = `{"status":{"foreign":${json}}}`;
    await plane.kubectl(["patch", ...target, "--subresource=status", "--type=merge", "-p", patch]);
    const read = (await client.list(Widget))[0]!;
    return {
      ...opened,
      read,
      foreign: read.status?.foreign as Record<string, unknown[]>,
      write: (foreign: unknown, by = client) =>
        by.update(Widget, { ...read, status: { foreign: foreign as never } }, atStatus),
      stored: () => plane.kubectl(["get", ...target, "-o", "jsonpath={.status.foreign}"]),
    };
  }

  test("keeps their digits, in any copy of the object", async () => {
    const json =
      `{"1":9007199254740993,"a":${FIRST},"b":${SECOND},"edges":[9223372036854775807,-9223372036854775808],` +
      `"float":1e+30,"list":[{"id":${SECOND}},{"id":${FIRST}}],"text":"\\" ${FIRST}"}`;
    const { client, read, stored } = await holding(json);
    const copy = JSON.parse(JSON.stringify(read)) as typeof read;
    const updated = await client.update(Widget, { ...copy, status: { ...copy.status, id: "1" } }, atStatus);
    expect(updated.status?.id).toBe("1");
    expect(await stored()).toBe(json);
  });

  test("follows one that was moved, and sends a new one as it is given", async () => {
    const { foreign, write, stored } = await holding(`{"list":[1,${FIRST}]}`);
    await write({ mine: 1e17, moved: foreign.list![1] });
    expect(await stored()).toBe(`{"mine":100000000000000000,"moved":${FIRST}}`);
  });

  test("is refused if it cannot tell which is which", async () => {
    const json = `{"list":[${FIRST},${SECOND}]}`;
    const { foreign, write, stored } = await holding(json);
    const error = await failureOf(write({ list: foreign.list!.slice(1) }));
    expect(error).toMatchObject({ reason: "InexactInteger", transient: false });
    expect(error.message).toContain("status.foreign.list[0] is above 2^53");
    expect(await stored()).toBe(json);
  });

  test("is refused if it may not read the object", async () => {
    const { namespace, foreign, write, stored } = await holding(FIRST);
    const blind = await allowedOnly(namespace, Widget, "widgets/status", ["update"]);
    expect((await failureOf(write(foreign, blind))).reason).toBe("InexactInteger");
    expect(await stored()).toBe(FIRST);
  });

  test("fails as any other does on an object that has changed or is gone", async () => {
    const { client, read, foreign, write } = await holding(`{"list":[${FIRST},${SECOND}]}`);
    await client.setStatus(Widget, "a", { id: "1" });
    expect((await failureOf(write(foreign.list))).reason).toBe("Conflict");
    await client.delete(Widget, "a");
    // Given a uid, Kubernetes 1.30 answers with a conflict.
    const anonymous = { ...read, metadata: { ...read.metadata, uid: undefined } };
    expect(await failureOf(client.update(Widget, anonymous, atStatus))).toMatchObject({
      reason: "NotFound",
      request: { verb: "update" },
    });
  });

  test("is the only one that costs a read", async () => {
    const { proxy, write } = await holding("1");
    proxy.clearLog();
    await write([Number.MAX_SAFE_INTEGER, FIRST, 1e30]);
    expect(proxy.requests.map(({ verb }) => verb)).toEqual(["update"]);
  });
});
