import type { Page } from "playwright-core";

export const heading = (page: Page, name: string | RegExp) => page.getByRole("heading", { name });
export const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name }).first();
export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name });
export const rows = (page: Page, text: string | RegExp = /\//) =>
  page.getByRole("row").filter({ hasText: text });
export const tab = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name });
export const live = (page: Page) => page.getByRole("status").filter({ hasText: /^Live$/ });
export const verdict = (page: Page) => page.locator(".verdict");

/** The row of an object in the list of objects, in any state unless one is given. */
export const objectRow = (page: Page, name: string, state?: string) =>
  page.locator(`[role=row][data-object$="/${name}"]${state ? `[data-state=${state}]` : ""}`);

/** Goes to a view, as a link would. */
export const visit = (page: Page, view: string) =>
  page.evaluate((hash) => void (location.hash = hash), `#/${view}`);

/** The words of whatever is drawn in the colour of health. */
export const greenOn = (page: Page, within = "body") =>
  page.locator(within).evaluate((part) =>
    [...part.querySelectorAll(".good")]
      .filter((it) => {
        const style = getComputedStyle(it);
        return style.getPropertyValue("--tone") === style.getPropertyValue("--good");
      })
      .map((it) => it.textContent),
  );
