import { expect, test } from "vitest";
import { startRelay } from "./relay.ts";

const start = (code: string, signal = new AbortController().signal) =>
  startRelay([process.execPath, "-e", code], ".", signal);

test("a relay gives its address, and runs until it is ended", async () => {
  const lifetime = new AbortController();
  const code = 'console.log("Noise\\nhttp://127.0.0.1:1/#token=t"); setInterval(() => {}, 1000)';
  const { address, ended } = await start(code, lifetime.signal);
  expect(address).toEqual({ url: "http://127.0.0.1:1", token: "t" });
  lifetime.abort();
  expect((await ended).message).toBe("trimtab open ended with a signal.");
});

test("one that finds several operators gives them to choose from", async () => {
  const said = "error: Several run there.\\n  --operator a --operator-namespace b";
  await expect(start(`console.error("${said}"); process.exitCode = 2`)).rejects.toMatchObject({
    message: expect.stringMatching(/^Several run there/),
    choices: [{ name: "a", namespace: "b" }],
  });
});
