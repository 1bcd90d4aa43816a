// `npm run screenshot`: the README's picture, taken of `npm start` after a `kubectl scale`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root, setUp } from "./workspace.js";

if (!setUp()) process.exit(1);
(await import("tsx/esm/api")).register();
const { launchChromium } = await import("../e2e/support/chromium.ts");
const { ensureBinaries } = await import("trimtab/testing");

const product = spawn(process.execPath, [join(root, "scripts/start.js")], {
  stdio: ["ignore", "pipe", "inherit"],
});
const exited = once(product, "exit");
const browser = await launchChromium();
try {
  const { address, kubeconfig } = await readInstructions();
  const { kubectl: program } = await ensureBinaries();
  /** @param {string[]} args */
  const kubectl = (...args) => execFileSync(program, ["--kubeconfig", kubeconfig, ...args]);
  kubectl("wait", "--for=condition=Ready", "website/hello");
  kubectl("scale", "deployment/hello", "--replicas=5");

  const page = await browser.newPage({ viewport: { width: 1280, height: 790 }, deviceScaleFactor: 1.5 });
  await page.goto(address);
  await page.getByRole("link", { name: "Reconciles", exact: true }).click();
  await page.getByRole("row").filter({ hasText: "spec.replicas" }).last().getByRole("link").click();
  await page.locator("ins").first().waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/images/dashboard.png") });
} finally {
  await browser.close();
  product.kill();
  await exited;
}

async function readInstructions() {
  let output = "";
  for await (const chunk of product.stdout.iterator({ destroyOnReturn: false })) {
    output += String(chunk);
    const address = /http:\S+#token=\S+/.exec(output)?.[0];
    const kubeconfig = /export KUBECONFIG='?(.+?)'?\n/.exec(output)?.[1];
    if (address && kubeconfig) return { address, kubeconfig };
  }
  throw new Error(`npm start ended early. It printed:\n${output}`);
}
