import { spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { announceGateway, findGateways } from "./announce.ts";

const gateway = { operator: "web", url: "http://127.0.0.1:1", token: "t" };
const content = (fields) => JSON.stringify({ ...gateway, pid: process.pid, cwd: "/", started: 1, ...fields });
let folder;

beforeEach(() => {
  const root = mkdtempSync(join(tmpdir(), "trimtab-announce-"));
  folder = join(root, "gateways");
  return () => rmSync(root, { recursive: true });
});

test("a gateway is found, in a file that only its user can read, until it is withdrawn", async () => {
  expect(await findGateways(folder)).toEqual([]);
  const withdraw = await announceGateway(gateway, folder);
  expect(await findGateways(folder)).toMatchObject([{ ...gateway, pid: process.pid, cwd: process.cwd() }]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(statSync(join(folder, readdirSync(folder)[0])).mode & 0o777).toBe(0o600);
  withdraw();
  expect(readdirSync(folder)).toEqual([]);
});

test("files that are stale, broken, linked or open to others are passed over, and stale ones deleted", async () => {
  (await announceGateway(gateway, folder))();
  const write = (name, text, mode = 0o600) => {
    writeFileSync(join(folder, name), text);
    chmodSync(join(folder, name), mode);
  };
  write("1-a.json", content({ pid: spawnSync("true").pid }));
  write("1-b.json", "{");
  write("1-c.json", content({ pid: 0 }));
  write("1-d.json", content({}), 0o620);
  write("1-e.json", content({ operator: "good" }));
  symlinkSync(join(folder, "1-e.json"), join(folder, "1-f.json"));
  expect(await findGateways(folder)).toMatchObject([{ operator: "good" }]);
  expect(readdirSync(folder)).not.toContain("1-a.json");
});

test("a folder that others can write to is refused", async () => {
  (await announceGateway(gateway, folder))();
  chmodSync(folder, 0o777);
  await expect(findGateways(folder)).rejects.toThrow("Other users can write");
  await expect(announceGateway(gateway, folder)).rejects.toThrow("mode 700");
});
