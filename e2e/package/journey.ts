// From an installed Trimtab to a deployed operator, as a new user goes. On the way it runs each command of the tutorial.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished } from "vitest";
import { plane } from "../support/plane.ts";
import { run, shellEnv } from "./checkout.ts";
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
  await run(project, tutorial.next("npm install").split(" "), env);
  cpSync(join(home, "shop"), project, { recursive: true });
  for (const addition of ADDITIONS) await own(`add ${addition}`);

  // Early, because for 30 s only an administrator can make children for a new kind.
  await own("manifests --image registry.example.com/shop:1 --out deploy");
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
  const [, tested] = await Promise.all([
    npm("run", "typecheck"),
    run(project, tutorial.next("npm test").split(" "), env),
  ]);
  expect(tested).toMatch(/Tests +3 passed \(3\)/);
  expect(tutorial.commands).toEqual([]);
  writeFileSync(controller, edited);

  await own("manifests --image registry.example.com/shop:1 --out deploy --check");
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

  const operator = launch(image, JSON.parse(/^CMD (.*)/m.exec(dockerfile)![1]!), { KUBECONFIG: account });
  await plane.kubectl(["apply", "-f", join(project, "samples")]);
  await shows(copyIn(), { "edited.json": spec });
  await plane.kubectl(["wait", "--for=condition=TaxReady", "cart.shop.example.org/example", "--timeout=60s"]);
  await plane.kubectl(["wait", "--for=condition=Ready", "-f", join(project, "samples"), "--timeout=60s"]);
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
