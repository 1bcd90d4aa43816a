import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { waitFor } from "@trimtab/testing";
import type { Browser, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** A page in a profile of its own. The test fails if its console has an error, or a request leaves its origin. */
export async function openPage(browser: Browser, address: string, { outages = false } = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const problems: string[] = [];
  const checkOrigin = (request) => {
    const origin = new URL(request.url().replace(/^ws/, "http")).origin;
    if (origin !== new URL(address).origin) problems.push(`A request to ${request.url()}`);
  };
  context.on("request", checkOrigin);
  page.on("websocket", checkOrigin);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    // The browser itself reports each attempt to reach a gateway that is away.
    const isExpected =
      outages && /^WebSocket connection to|net::ERR_(CONNECTION|EMPTY|SOCKET)/.test(message.text());
    if (message.type() === "error" && !isExpected) problems.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  await page.goto(address);
  return page;
}

/** Waits until something is on the screen. A failure says what was there. */
export async function see(locator: Locator): Promise<void> {
  try {
    await locator.first().waitFor();
  } catch (cause) {
    throw new Error(`No ${locator} in:\n${await locator.page().locator("body").ariaSnapshot()}`, { cause });
  }
}

/** Waits until something has the focus. */
export function focused(locator: Locator): Promise<unknown> {
  return waitFor(() => locator.evaluate((element) => element === document.activeElement), {
    description: `the focus on ${locator}`,
  });
}

/** Presses Tab until something has the focus. */
export async function tabTo(locator: Locator): Promise<void> {
  await see(locator);
  for (let presses = 0; presses < 40; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await locator.page().keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${locator}.`);
}

/** Points at a row of a live list, and waits until that holds the list still. */
export async function pointAt(row: Locator): Promise<void> {
  await row.hover();
  await see(row.page().locator(".feed[data-held=true]").filter({ has: row }));
}

/** Clicks a row of a live list. A new row between the press and the release would move it from under the pointer. */
export async function openRow(row: Locator): Promise<void> {
  await pointAt(row);
  await row.getByRole("link").click();
}

/** Clicks, and gives the file that comes of it. */
export async function download(button: Locator): Promise<{ name: string; text: string }> {
  const [file] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

/** What axe-core finds serious in either theme, and what is wider than an editor's side panel. */
export async function flawsOf(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  const flaws: string[] = [];
  for (const [colorScheme, width] of [
    ["dark", 380],
    ["light", 380],
    ["dark", 1400],
    ["light", 1400],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const found = await page.evaluate(async () => {
      // Lists lay themselves out again in the frame after a resize, and colours fade.
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      const fades = document.getAnimations().filter((it) => it.effect.getTiming().iterations !== Infinity);
      await Promise.allSettled(fades.map((it) => it.finished));
      // Code may scroll sideways, and a line may be cut with an ellipsis. A view may not.
      const overflowing = [...document.querySelectorAll("html, body, body *")]
        .filter(
          (it) => it.scrollWidth > it.clientWidth + 1 && it.clientWidth > 0 && !it.closest("pre, .code"),
        )
        .filter((it) => it.matches("html, body, header, main") || getComputedStyle(it).overflowX === "auto")
        .map((it) => `overflow: ${it.localName}.${it.className}`);
      const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes: [node] }) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`)
        .concat(overflowing);
    });
    flaws.push(...found.map((flaw) => `${colorScheme}, ${width} px: ${flaw}`));
  }
  return flaws;
}
