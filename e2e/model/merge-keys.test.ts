import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { renderTable, TABLE } from "../../scripts/merge-keys.js";
import { plane } from "../support/plane.ts";

test("the table of merge keys is the one that the server's OpenAPI gives", async () => {
  const expected = await renderTable(await plane.kubectl(["get", "--raw", "/openapi/v2"]));

  expect(readFileSync(TABLE, "utf8"), "Run node scripts/merge-keys.js").toBe(expected);
});
