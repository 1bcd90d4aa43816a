import { expect, test } from "vitest";
import { chooseProxy } from "./proxy.ts";

const HTTPS_PROXY = "proxy.test:3128";

test.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other.test, EXAMPLE.com", false],
  ["https://api.example.com", "*.example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://notexample.com", "example.com", true],
  ["https://example.com", "example.com:443", false],
  ["https://example.com:6443", "example.com:443", true],
  ["https://192.0.2.1", "192.0.2.0/24", false],
  ["https://192.0.2.1", "192.0.2.10,198.51.100.0/24,192.0.2.0/99", true],
  ["https://[2001:db8::1]", "2001:db8::/32", false],
  ["https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false],
  ["https://127.0.0.1:6443", "", false],
  ["https://localhost", "", false],
  ["http://example.com", "", false],
])("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", (server, NO_PROXY, proxied) => {
  const proxy = chooseProxy(new URL(server), undefined, { HTTPS_PROXY, NO_PROXY });
  expect(proxy?.href).toBe(proxied ? "http://proxy.test:3128/" : undefined);
});

test("proxy-url goes before the environment, and a bad one is not quoted", () => {
  const server = new URL("https://example.com");
  expect(chooseProxy(server, "socks5://own.test", { HTTPS_PROXY, NO_PROXY: "*" })?.host).toBe("own.test");
  expect(() => chooseProxy(server, "ftp://me:password@own.test", {})).toThrow(
    /^(?!.*password).*proxy-url is not/,
  );
});
