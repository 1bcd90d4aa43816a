import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { Pod } from "../../kinds/index.ts";
import { Deadline } from "../deadline.ts";
import { networkError } from "../advice.ts";
import { retryDelay } from "../retry.ts";
import { readBody } from "./body.ts";
import type { NetworkError } from "./http.ts";

const TEXT = "één 🌊 ".repeat(100_000);
const SIZE = Buffer.byteLength(TEXT);
const PACKED = gzipSync(TEXT);

function read(bytes: Buffer, limit = SIZE) {
  const deadline = new Deadline(60_000, undefined);
  onTestFinished(() => deadline.release());
  const body = Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]);
  const response = { status: 200, headers: { "content-encoding": "gzip" }, body, failure: () => undefined };
  return readBody(response, limit, deadline);
}

test("the limit applies to the size after decompression", async () => {
  expect(await read(PACKED)).toBe(TEXT);
  expect(await read(PACKED, SIZE - 1)).toBeUndefined();
});

test("an empty body is empty, whatever its encoding is said to be", async () => {
  expect(await read(Buffer.alloc(0))).toBe("");
});

test.each([
  ["is cut short", PACKED.subarray(0, 500)],
  ["lacks only its checksum", PACKED.subarray(0, -8)],
  ["has a wrong checksum", Buffer.concat([PACKED.subarray(0, -8), Buffer.alloc(8)])],
  ["is not gzip", Buffer.from('{"items":[]}')],
])("a body that %s is retried, and then named as damaged", async (_, bytes) => {
  const request = { verb: "list", kind: Pod } as const;
  const failure = (await read(bytes).catch((error: unknown) => error)) as NetworkError;
  expect(retryDelay(request, failure, 1)).toBeDefined();
  expect(networkError(request, failure, "the server")).toMatchObject({
    reason: "InvalidResponse",
    transient: true,
    message: expect.stringMatching(/compressed answer from the server is damaged.*disable-compression/),
  });
});
