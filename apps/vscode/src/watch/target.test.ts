import { expect, test } from "vitest";
import { chooseGateway, isExposed, parseAddress } from "./target.ts";

const [own, sibling, foreign] = ["/projects/a", "/projects/a/b", "/projects/ab"].map((cwd) => ({
  operator: "x",
  cwd,
}));
const choose = (running, current?) => chooseGateway(running, ["/projects/a"], current);

test("the workspace's own operator is preferred, and a choice among equals is the user's", () => {
  expect(choose([foreign])).toBe(foreign);
  expect(choose([foreign, own])).toBe(own);
  expect(choose([foreign, own], foreign)).toBe(own);
  expect(choose([own, sibling])).toBeUndefined();
});

test("a restart is waited out", () => {
  expect(choose([foreign], own)).toBeUndefined();
  expect(choose([{ ...own, pid: 2 }], own)).toBeUndefined();
});

test("an address has one spelling, and may bring its token", () => {
  expect(parseAddress(" HTTP://Host:80/ ")).toEqual({ url: "http://host" });
  expect(parseAddress("https://host/a/#token=t&view=runs")).toEqual({ url: "https://host/a", token: "t" });
  for (const text of ["host:7420", "file:///a", "http://localhost@other", "http://"]) {
    expect(parseAddress(text), text).toBeUndefined();
  }
  expect(["http://localhost:1", "https://a", "http://127.0.0.1.a"].map(isExposed)).toEqual([
    false,
    false,
    true,
  ]);
});
