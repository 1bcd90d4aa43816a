import { expect, test } from "vitest";
import { ConfigMap } from "../kinds/index.ts";
import { withMiddleware } from "./middleware.ts";

const request = { verb: "get", kind: ConfigMap, name: "" };
const echo = async ({ name }) => ({ status: 200, body: `${name} echo` });
const end = { namespace: "shop", send: echo, watch: echo, log: echo };

const step = (mark: string) => ({
  prepare: (given) => ({ ...given, name: given.name + mark }),
  async send(given, next) {
    const { status, body } = await next.send(given);
    return { status, body: body + mark };
  },
});

test("a request passes the middleware from first to last, and its answer from last to first", async () => {
  const channel = withMiddleware(end, [step("a"), {}, step("b")]);
  expect(channel.namespace).toBe("shop");
  expect((await channel.send(request)).body).toBe("ab echoba");
});

test("a watch and a log are prepared too, so no step can be got round", async () => {
  const channel = withMiddleware(end, [step("a"), step("b")]);
  expect([(await channel.watch(request)).body, (await channel.log(request)).body]).toEqual([
    "ab echo",
    "ab echo",
  ]);
});
