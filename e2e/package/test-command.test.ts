import { once } from "node:events";
import { cpSync, mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { attempt, emptyFolder, freshClone, lendBuilds, lendPackages, run, SLOW } from "./checkout.ts";

const clone = await freshClone();
const machine = emptyFolder();

// A machine with nothing that could install a program.
const PATH = join(machine, "bin");
mkdirSync(PATH);
for (const name of ["node", "npm", "sh", "git"]) {
  symlinkSync((await run(clone, ["sh", "-c", `command -v ${name}`])).trim(), join(PATH, name));
}

// The test of `npm start` installs from nothing. Here the install is older than the lockfile, and lacks vitest.
await lendPackages(clone);
lendBuilds(clone);
rmSync(join(clone, "node_modules/vitest"), { recursive: true });
const installed = join(clone, "node_modules/.package-lock.json");
cpSync(join(clone, "package-lock.json"), installed);
utimesSync(installed, new Date("2020"), new Date("2020"));

async function npmTest(args: string[], env = {}) {
  const words = ["npm", "test", "--", ...args];
  const { succeeded, stdout, stderr } = await attempt(clone, words, env);
  return { succeeded, stdout, stderr, lastLine: stdout.trim().split("\n").at(-1) };
}

function plant(name: string, body: string): void {
  writeFileSync(
    join(clone, `packages/testing/src/${name}.test.ts`),
    `import { beforeAll, describe, expect, test } from "vitest";\n${body}`,
  );
}

describe("npm test in a fresh clone", { timeout: SLOW }, () => {
  test("installs what it needs, and ends on the count", async () => {
    plant("planted-good", 'test("a", () => {}); test("b", () => {}); test.skip("c", () => {});');
    expect(await npmTest(["testing", "planted-good"])).toMatchObject({
      succeeded: true,
      lastLine: "2 passed, 0 failed",
    });
  });

  test("counts each kind of failure, and names them just above the count", async () => {
    plant("planted-bad-test", 'test("a", () => {}); test("b", () => { throw new Error("in b"); });');
    plant("planted-bad-file", 'throw new Error("on loading");');
    plant(
      "planted-bad-others",
      `test("c", () => expect(new Set([..."abcdefgh"])).toEqual(new Set([..."abcdefgh", "missing"])));
      describe("d", () => {
        beforeAll(() => { Promise.reject(new Error("unheard")); throw new Error("in a hook"); });
        test("e", () => {});
      });`,
    );
    const result = await npmTest(["testing", "planted-bad"]);
    expect(result).toMatchObject({ succeeded: false, lastLine: "1 passed, 5 failed" });
    const end = result.stdout.slice(result.stdout.lastIndexOf("Slowest files:"));
    expect(end).toContain("Failed: packages/testing/src/planted-bad-test.test.ts > b\n    Error: in b");
    expect(end).toContain("Failed: packages/testing/src/planted-bad-file.test.ts\n    Error: on loading");
    expect(end).toMatch(/^ {4}- +"missing",$/m);
    expect(end).toContain("planted-bad-others.test.ts > d\n    Error: in a hook");
    expect(end).toContain("Failed: packages/testing, outside its tests\n    Error: unheard");
  });

  test("counts and names each kind of skip, and under CI fails each", async () => {
    plant(
      "planted-skips",
      `import { corpusFiles } from "../../../e2e/support/corpus.ts";
      test("runs", () => {});
      test.skip("plainly", () => {});
      test.skipIf(true)("if", () => {});
      test.runIf(false)("unless", () => {});
      test.todo("to do");
      test("midway", ({ skip }) => skip());
      describe.skip("a group", () => test("inside", () => {}));
      describe.todo("an empty group");
      test.each(corpusFiles("crds"))("$name", () => {});`,
    );
    const absent = { TRIMTAB_CORPUS: join(machine, "corpus") };
    const names = [
      ...["plainly", "if", "unless", "to do", "midway", "a group > inside", "an empty group"],
      expect.stringMatching(/^the tests of the corpus's crds: .*TRIMTAB_CORPUS/),
    ];
    const skipsIn = (text: string) =>
      [...text.matchAll(/Skipped packages\/testing\/src\/planted-skips\.test\.ts > (.*)/g)].map(
        ([, name]) => name,
      );

    const local = await npmTest(["testing", "planted-skips"], absent);
    expect(local).toMatchObject({ succeeded: true, lastLine: "1 passed, 0 failed" });
    expect(skipsIn(local.stderr)).toEqual(names);
    expect(local.stderr).toContain("\n8 skipped.");

    const underCi = await npmTest(["testing", "planted-skips"], { ...absent, CI: "true" });
    expect(underCi).toMatchObject({ succeeded: false, lastLine: "1 passed, 8 failed" });
    expect(skipsIn(underCi.stdout)).toEqual(names);

    // What a filter leaves out is not skipped.
    const filtered = await npmTest(["testing", "planted-skips", "-t", "runs|group inside"], absent);
    expect(filtered.lastLine).toBe("1 passed, 0 failed");
    expect(skipsIn(filtered.stderr)).toEqual(["a group > inside"]);
  });

  test("skips by name a suite whose programs cannot be installed, and under CI fails it", async () => {
    const mirror = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
    await once(mirror, "listening");
    onTestFinished(() => void mirror.close());
    const bare = {
      PATH,
      KUBEBUILDER_ASSETS: "",
      TRIMTAB_CACHE_DIR: join(machine, "cache"),
      TRIMTAB_ENVTEST_INDEX: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`,
    };

    const local = await npmTest(["website"], bare);
    expect(local.stderr).toMatch(/Skipped examples\/website: .*micromamba create/);
    expect(local.succeeded).toBe(true);
    expect(await npmTest(["website"], { ...bare, CI: "true" })).toMatchObject({
      succeeded: false,
      lastLine: "0 passed, 1 failed",
    });
  });

  test("skips by name a file that needs chromium if there is none, and under CI fails it", async () => {
    plant("planted-page.browser", 'test("a", () => { throw new Error(); });');
    const bare = { PATH, TRIMTAB_CHROMIUM: "" };

    const local = await npmTest(["testing", "planted-page"], bare);
    expect(local.stderr).toMatch(/Skipped .*planted-page\.browser\.test\.ts: .*apt-get install/);
    expect(local.succeeded).toBe(true);
    expect(await npmTest(["testing", "planted-page"], { ...bare, CI: "true" })).toMatchObject({
      succeeded: false,
      lastLine: "0 passed, 1 failed",
    });
  });
});
