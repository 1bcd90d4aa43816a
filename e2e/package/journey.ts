// From an installed Trimtab to a deployed operator, as a new user goes. On the way it runs the tutorial's commands
// up to its deployment, and those of the project's own CI.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, delimiter, dirname, join } from "node:path";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { listenOnStablePort } from "../../packages/testing/src/process/port.ts";
import { plane } from "../support/plane.ts";
import { attempt, run, shellEnv } from "./checkout.ts";
import { envtestIn } from "./envtest.ts";
import { readTutorial } from "./tutorial.ts";

const ADDITIONS = [
  "resource DNSZone --scope Cluster --fields on:boolean,n:number,hosts:list,tags:map:optional",
  "controller Cart --name tax",
  "controller PriorityClass",
];

/** Goes the whole way in an empty folder. `trimtab` is the installed command. */
export async function journey(trimtab: string, home: string): Promise<void> {
  const project = join(home, "moved");
  const env = { TRIMTAB_GATEWAYS: join(home, "gateways"), KUBECONFIG: join(home, "absent") };
  const npm = (...words: string[]) => run(project, ["npm", ...words], env);
  const own = (line: string) =>
    run(project, [join(project, "node_modules/.bin/trimtab"), ...line.split(" ")], env);

  // It is installed as its Dockerfile does it: elsewhere, and from these two alone.
  const tutorial = readTutorial();
  mkdirSync(join(home, "clone"));
  await run(join(home, "clone"), [
    trimtab,
    ...tutorial.next("npx trimtab init ../shop ").split(" ").slice(2),
  ]);
  tutorial.next("cd ../shop");
  for (const part of ["package.json", "vendor"]) {
    cpSync(join(home, "shop", part), join(project, part), { recursive: true });
  }
  const manifest = readFileSync(join(project, "package.json"), "utf8");
  const tarball = /vendor\/.*\.tgz/.exec(manifest)![0];
  // It starts out as if an earlier release had made it, so that one install serves the upgrade too.
  const earlier = "vendor/trimtab-0.1.0.tgz";
  renameSync(join(project, tarball), join(project, earlier));
  writeFileSync(join(project, "package.json"), manifest.replace(tarball, earlier));
  await run(project, tutorial.next("npm install").split(" "), env);

  await expect(own("upgrade")).rejects.toThrow(/project's own Trimtab[^]*npx trimtab upgrade \S+moved/);
  expect(await run(home, [trimtab, "upgrade", "moved"], env)).toMatch(
    /Upgrade steps for 0\.2\.0[^]*Step: [^]*cd moved\n +npm run generate/,
  );
  expect(readFileSync(join(project, "package.json"), "utf8")).toBe(manifest);
  expect(readdirSync(join(project, "vendor"))).toEqual([basename(tarball)]);
  const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
  expect(packages["node_modules/trimtab"]).toMatchObject({
    resolved: `file:${tarball}`,
    integrity: `sha512-${createHash("sha512")
      .update(readFileSync(join(project, tarball)))
      .digest("base64")}`,
  });

  cpSync(join(home, "shop"), project, { recursive: true });
  for (const addition of ADDITIONS) await own(`add ${addition}`);

  // The usual ports are the machine's. This one stands for them, and is taken until the operator is deployed.
  const squatter = createServer();
  onTestFinished(() => void squatter.close());
  const port = await listenOnStablePort(squatter);
  const entry = join(project, "src/operator.ts");
  const plugins = readFileSync(entry, "utf8")
    .replace("metrics()", `metrics({ port: ${port} })`)
    .replace("gateway()", "gateway({ port: 0 })");
  writeFileSync(entry, plugins);

  // Early, because for 30 s only an administrator can make children for a new kind.
  await npm("run", "generate");
  await plane.kubectl(["apply", "--server-side", "-k", join(project, "deploy")]);

  const dev = launch(project, [...tutorial.next("npm start").split(" "), "--", "--port", "0"], env);
  const [, kubeconfig] = await dev.printed(/export KUBECONFIG=(\S+)/);
  const copyIn = (kubeconfig?: string) => async () =>
    JSON.parse(await plane.kubectl(["get", "configmap", "example-cart", "-o", "json"], { kubeconfig })).data;
  const shows = (read: () => Promise<object>, data: object) =>
    waitFor(async () => (expect(await read().catch(String)).toEqual(data), true), {
      timeout: { minutes: 2 },
    });
  const spec = expect.stringContaining('"owner":"hello"');
  await shows(copyIn(kubeconfig), { "spec.json": spec });

  const PATH = [dirname(plane.binaries.kubectl), shellEnv.PATH].join(delimiter);
  const terminal = { ...env, PATH, KUBECONFIG: kubeconfig, KUBECACHEDIR: join(home, "kubectl") };
  const type = (start: string) => run(project, ["sh", "-c", tutorial.next(start)], terminal);
  await type("kubectl wait");
  expect(await type("kubectl get")).toMatch(/example +True[^]*example-cart/);
  await type("kubectl delete");
  await type("kubectl wait");
  expect(await type("npx trimtab why")).toMatch(
    /ConfigMap example-cart was deleted[^]*Created ConfigMap.*cart\.ts:\d+/,
  );

  const controller = join(project, "src/controllers/cart.ts");
  const source = readFileSync(controller, "utf8");
  writeFileSync(controller, tutorial.edit(source).replace('"spec.json"', '"edited.json"'));
  await dev.printed(/^Reloaded in/m);
  await shows(copyIn(kubeconfig), { "edited.json": spec });
  await type("kubectl patch");
  await type("kubectl wait");
  expect(await type("npx trimtab why")).toContain("A cart needs room for one item");
  await type("kubectl patch");
  await type("kubectl wait");
  await dev.end("SIGINT");

  // The tutorial's own edit stays. The other is one that the project's tests are right to notice.
  const edited = readFileSync(controller, "utf8");
  writeFileSync(controller, tutorial.edit(source));
  const workflow = parse(readFileSync(join(project, ".github/workflows/ci.yml"), "utf8"));
  const [install, ...steps] = workflow.jobs.test.steps.flatMap((step) => step.run ?? []);
  // The packages are there already, so npm only checks the lockfile against package.json.
  const lines: string[] = [`${install} --dry-run`, ...steps];
  const runner = { ...env, CI: "true", KUBEBUILDER_ASSETS: envtestIn(home) };
  const outputs = await Promise.all(lines.map((line) => run(project, ["sh", "-c", line], runner)));
  expect(outputs[lines.indexOf(tutorial.next("npm test"))]).toMatch(/Tests +3 passed \(3\)/);
  expect(lines).toContain("npm run typecheck");
  expect(tutorial.commands).toEqual([]);
  writeFileSync(controller, edited);

  const schema = join(project, "src/resources/cart.ts");
  const fresh = readFileSync(schema, "utf8");
  writeFileSync(schema, fresh.replace("owner:", "note: z.string().optional(), owner:"));
  expect(await attempt(project, ["sh", "-c", lines.at(-1)!], runner)).toMatchObject({
    succeeded: false,
    stderr: expect.stringMatching(/carts\S* differs/),
  });
  writeFileSync(schema, fresh);

  await plane.kubectl([
    "-n",
    "shop-system",
    "rollout",
    "status",
    "deployment/shop-operator",
    "--timeout=60s",
  ]);

  await npm("run", "build");
  const image = join(home, "image");
  cpSync(join(project, "dist"), join(image, "dist"), { recursive: true });
  const dockerfile = readFileSync(join(project, "Dockerfile"), "utf8");
  expect(dockerfile).toMatch(/^USER [1-9]\d*(:\d+)?$/m);
  const token = (await plane.kubectl(["-n", "shop-system", "create", "token", "shop-operator"])).trim();
  const account = join(home, "account");
  writeFileSync(account, readFileSync(plane.kubeconfig, "utf8").replace(plane.token, token));
  expect(await plane.kubectl(["auth", "whoami"], { kubeconfig: account })).toContain(
    "shop-system:shop-operator",
  );

  await once(squatter.close(), "close");
  const operator = launch(image, JSON.parse(/^CMD (.*)/m.exec(dockerfile)![1]!), {
    ...env,
    KUBECONFIG: account,
  });
  await plane.kubectl(["apply", "-f", join(project, "samples")]);
  await shows(copyIn(), { "edited.json": spec });
  await plane.kubectl(["wait", "--for=condition=TaxReady", "cart.shop.example.org/example", "--timeout=60s"]);
  await plane.kubectl(["wait", "--for=condition=Ready", "-f", join(project, "samples"), "--timeout=60s"]);
  expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toContain('controller="cart"');
  await operator.printed(/The gateway listens on http:\/\/127\.0\.0\.1:/);
  expect(await operator.end("SIGTERM")).toBe(0);
}

function launch(cwd: string, [command, ...words]: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(command!, words, { cwd, env: { ...shellEnv, ...env }, detached: true });
  const ended = new AbortController();
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const closed = once(child, "close").finally(() =>
    ended.abort(new Error(`${command} has ended:\n${output}`)),
  );
  onTestFinished(() => void (ended.signal.aborted || process.kill(-child.pid!, "SIGKILL")));
  return {
    printed: (pattern: RegExp) =>
      waitFor(() => (expect(output).toMatch(pattern), pattern.exec(output)!), {
        timeout: { minutes: 2 },
        signal: ended.signal,
      }),
    async end(signal: NodeJS.Signals) {
      ended.signal.throwIfAborted();
      process.kill(-child.pid!, signal);
      return (await closed)[0];
    },
  };
}
