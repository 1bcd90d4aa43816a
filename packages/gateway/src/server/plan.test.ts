import { expect, test } from "vitest";
import { serve } from "../../test/serve.ts";

const PLAN = '{"operator":"private"}';

test("a plan is served only to someone with the token, and is never cached", async () => {
  const { url } = await serve({ plan: PLAN });
  const get = (headers = {}) => fetch(`${url}/plan.json`, { headers });
  for (const refused of [await get(), await get({ authorization: "Bearer wrong" })]) {
    expect([refused.status, await refused.text()]).toEqual([401, expect.stringContaining("needs the token")]);
  }
  expect((await get({ authorization: "Bearer right", origin: "https://other.test" })).status).toBe(403);
  const answer = await get({ authorization: "Bearer right" });
  expect([await answer.text(), answer.headers.get("cache-control")]).toEqual([PLAN, "no-store"]);
});

test("an operator's gateway has no plan", async () => {
  const { url } = await serve();
  expect((await fetch(`${url}/plan.json`, { headers: { authorization: "Bearer right" } })).status).toBe(404);
});
