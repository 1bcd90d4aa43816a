// These use the built package, whose dist/ holds the dashboard.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { samplePlan, sampleWrite } from "@trimtab/protocol/plan/sample";
import { afterAll, expect, test } from "vitest";
import { launch } from "../cli/command.ts";
import { emptyFolder } from "../package/checkout.ts";
import { launchChromium } from "../support/chromium.ts";
import { flawsOf, openPage, see } from "./page.ts";

const browser = await launchChromium();
afterAll(() => browser.close());

const MARKUP = "<img src=x onerror=alert(1)>";
const object = { apiVersion: "example.com/v1", kind: "Database", namespace: "shop", name: "old" };
const error = { name: "ApiError", message: `spec.serviceName: ${MARKUP} is immutable` };
const large = samplePlan(
  [
    {
      ...{
        count: 10_000,
        title: "image 16.1 → 16.2",
        verdicts: ["restart"],
        writes: [sampleWrite({ restarts: true })],
      },
      end: { type: "waiting", reason: "Starting", message: "0 of 3 Pods are ready" },
    },
    {
      count: 1,
      title: "serviceName",
      verdicts: ["refused"],
      writes: [sampleWrite({ outcome: "failed", error })],
    },
    ...Array.from({ length: 600 }, (_, index) => ({
      count: 1,
      title: `label ${index}`,
      verdicts: ["change"] as const,
    })),
  ],
  {
    time: Date.now() - 3 * 3_600_000,
    crds: [
      {
        name: "databases.example.com",
        effect: "updated",
        changes: [],
        invalid: [{ object, problems: ["spec.size: Required"] }],
      },
    ],
    pacing: [{ controller: "databases", atOnce: 2, paced: 10_000, immediate: 0 }],
    unknowns: ["Secrets in kube-system may not be read."],
  },
);

test("a saved plan of 10,000 objects opens with no operator, and finds one of them", async () => {
  const file = join(emptyFolder(), "plan.json");
  writeFileSync(file, JSON.stringify(large));
  const command = launch(`open ${file} --no-browser`);
  await command.printed("\n");
  const page = await openPage(browser, command.output.stdout.trim(), { outages: true });
  const region = (name: string) => page.getByRole("region", { name });

  await see(
    page.getByRole("list", { name: "Answer" }).getByText("10000 of 10611 objects would have Pods restarted."),
  );
  await see(page.getByText("Made 3 h ago"));
  await see(region("Pods restarted").getByRole("insertion").filter({ hasText: "image: postgres:16.2" }));
  expect(await region("Pods restarted").getByRole("link").getAttribute("href")).toBe(
    "vscode://file/project/src/operator.ts:31:5",
  );
  await see(region("Writes refused").getByText(MARKUP));
  await see(region("CRDs").getByText("Database shop/old: spec.size: Required"));
  await see(region("Pacing").getByText("2 at a time"));
  await see(region("Unknown").getByText("kube-system"));
  await page.getByText("All 10000 objects").click();
  await see(page.getByText("shop/db-19", { exact: true }));
  expect(await page.locator("main *").count()).toBeLessThan(1000);
  expect(await flawsOf(page)).toEqual([]);
  await region("Other changes").getByRole("button", { name: "Show 500 more of 580" }).click();
  await see(page.getByText("label 519"));

  await page.getByRole("searchbox").fill("db-9876");
  await page.reload();
  await see(page.getByText('which restarts its Pods: spec.image "postgres:16.1" → "postgres:16.2"'));
  expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual(["Pods restarted"]);

  const buffer = Buffer.from(JSON.stringify(samplePlan()));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "empty.json", mimeType: "application/json", buffer });
  await see(page.getByText("Nothing would change for 10 objects."));
  await page.reload();
  await see(page.getByText("Nothing would change for 10 objects."));

  await page.goBack();
  await see(page.getByText("1 object found"));
  expect(await page.getByRole("navigation").getByRole("link").allTextContents()).toEqual(["Plan"]);
  command.child.kill("SIGINT");
  expect(await command.ended).toMatchObject({
    code: 0,
    stderr: "Serving the plan for postgres until Ctrl-C.\n",
  });
  await see(page.getByRole("status").getByText("Disconnected"));
  await page.getByRole("searchbox").fill("absent");
  await see(page.getByText("No object of that name is listed."));
});
