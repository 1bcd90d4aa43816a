import type { Plan } from "@trimtab/protocol/plan";
import { samplePlan, sampleWrite, type SampleGroup } from "@trimtab/protocol/plan/sample";
import { plainLine } from "@trimtab/protocol/wording";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { planMarkdown } from "./plan-markdown.ts";
import { planLines } from "./plan.ts";

const textOf = (plan: Plan) => planLines(plan).map(plainLine).join("\n");
const restart = sampleWrite({ restarts: true });
const object = { apiVersion: "example.com/v1", kind: "Database", namespace: "shop", name: "old" };
const error = { name: "ApiError", message: "spec.serviceName: field is immutable" };
const status = sampleWrite({ call: "status", target: { ...object, subresource: "status" } });

const upgrade = samplePlan(
  [
    {
      ...{
        count: 412,
        title: "image 16.1 → 16.2",
        verdicts: ["restart"],
        writes: [restart],
        status: [status],
      },
      end: { type: "waiting", reason: "Starting", message: "0 of 3 Pods are ready" },
    },
    {
      ...{ count: 1, title: "serviceName cannot change", verdicts: ["refused"] },
      writes: [sampleWrite({ outcome: "failed", error })],
      end: { type: "failing", reason: "Invalid", message: error.message },
    },
  ],
  {
    scope: { namespace: "shop" },
    crds: [
      {
        ...{ name: "databases.example.com", effect: "updated" },
        changes: [{ severity: "error", message: "spec.size is now required" }],
        invalid: [{ object, problems: ["spec.size: Required value"] }],
      },
    ],
    pacing: [{ controller: "databases", atOnce: 2, paced: 412, immediate: 0 }],
    unknowns: ["Secrets in kube-system may not be read."],
  },
);

test("a terminal gets the answer, and then the detail", () =>
  expect(textOf(upgrade)).toMatchInlineSnapshot(`
    "Plan for postgres
    Context prod at https://cluster.example:6443, only namespace shop

    412 of 423 objects would have Pods restarted.
    1 of 423 objects would have a write refused.
    10 of 423 objects would not change.
    1 CRD would be updated, with 1 breaking change. 1 stored object would stop being valid.
    412 objects would then wait, and what follows is unknown.
    The plan could not know everything: see "Unknown" below.

    CRDs
      Update CRD databases.example.com
        1 stored object would stop being valid
          Database shop/old: spec.size: Required value
        Breaks: spec.size is now required

    Pods restarted
      412 Databases: image 16.1 → 16.2
        shop/db-0, shop/db-1, shop/db-2 and 409 more. For shop/db-0:
        Update StatefulSet db-0, which restarts its Pods  src/operator.ts:31
            spec:
          -   image: postgres:16.1
          +   image: postgres:16.2
        Update its status  src/operator.ts:31
        Then it waits, and what follows is unknown: 0 of 3 Pods are ready

    Writes refused
      1 Database: serviceName cannot change
        For shop/db-412:
        Refused to apply StatefulSet db-0: spec.serviceName: field is immutable  src/operator.ts:31
        Its handler fails there

    Pacing
      412 Databases would restart in turn, 2 at a time. The next starts when one is ready again.

    Unknown
      Secrets in kube-system may not be read."
  `));

test("a pull request gets the same", () =>
  expect(planMarkdown(upgrade)).toMatchInlineSnapshot(`
    "## Plan for postgres

    Context prod at \`https://cluster.example:6443\`, only namespace shop

    - **412 of 423 objects would have Pods restarted.**
    - **1 of 423 objects would have a write refused.**
    - 10 of 423 objects would not change.
    - **1 CRD would be updated, with 1 breaking change. 1 stored object would stop being valid.**
    - 412 objects would then wait, and what follows is unknown.
    - The plan could not know everything: see "Unknown" below.

    ### CRDs

    - Update CRD databases.example.com
      - 1 stored object would stop being valid
        - Database shop/old: spec.size: Required value
      - Breaks: spec.size is now required

    ### Pods restarted

    - **412 Databases: image 16.1 → 16.2**

      shop/db-0, shop/db-1, shop/db-2 and 409 more. For shop/db-0:
      - Update StatefulSet db-0, which restarts its Pods (\`src/operator.ts:31\`)
        \`\`\`diff
          spec:
        -   image: postgres:16.1
        +   image: postgres:16.2
        \`\`\`
      - Update its status (\`src/operator.ts:31\`)
      - Then it waits, and what follows is unknown: 0 of 3 Pods are ready

    ### Writes refused

    - **1 Database: serviceName cannot change**

      For shop/db-412:
      - Refused to apply StatefulSet db-0: spec.serviceName: field is immutable (\`src/operator.ts:31\`)
      - Its handler fails there

    ### Pacing

    - 412 Databases would restart in turn, 2 at a time. The next starts when one is ready again.

    ### Unknown

    - Secrets in kube-system may not be read.
    "
  `));

test("an empty plan is one statement", () => {
  expect(textOf(samplePlan()).split("\n").slice(3)).toEqual(["Nothing would change for 10 objects."]);
});

test("a new object is shown as its handler gave it, without the server's defaults", () => {
  const writes = [
    sampleWrite({ effect: "created", body: { size: 3 }, result: { size: 3, defaulted: true } }),
  ];
  const text = textOf(samplePlan([{ count: 1, title: "created", verdicts: ["change"], writes }]));
  expect(text).toMatch(/Create StatefulSet db-0 .*\n +\+ size: 3$/);
});

test("a huge plan is shortened, keeps its gravest writes, and says what is left out", () => {
  const long = sampleWrite({ effect: "created", result: { lines: Array.from({ length: 99 }, String) } });
  const writes = [...Array.from({ length: 30 }, () => long), restart];
  const groups = Array.from({ length: 500 }, (): SampleGroup => ({
    count: 20,
    title: "t",
    verdicts: ["restart"],
    writes,
  }));
  const text = textOf(samplePlan(groups));
  expect(text.split("\n").length).toBeLessThan(700);
  expect(text.match(/which restarts its Pods/g)).toHaveLength(10);
  expect(text).toContain("… 60 lines of this diff left out");
  expect(text).toContain("… and 490 more groups, with 9800 objects");
  expect(text).toContain("`--json` has all of it");
});

/** A plan with `text` wherever a cluster or a handler has a say, and `size` of everything. */
function planWith(text: string, size = 1): Plan {
  const many = <T>(value: T) => Array.from({ length: size }, () => value);
  const target = { apiVersion: "v1", kind: text, namespace: text, name: text };
  const write = sampleWrite({ target, unjudged: text, source: { file: text, line: 1, column: 1 } }, text);
  const verdicts = ["restart", "delete", "refused", "failing", "unplanned", "change", "status"] as const;
  const end = { type: "failing", reason: text, message: text } as const;
  const changes = many({ severity: "error", message: text } as const);
  return samplePlan(
    verdicts.flatMap((verdict) =>
      many({ count: 2, title: text, verdicts: [verdict], object: target, writes: many(write), end }),
    ),
    {
      ...{
        operator: text,
        context: text,
        scope: { selector: text },
        edits: many(write),
        unknowns: many(text),
      },
      crds: many({
        name: text,
        effect: "updated",
        changes,
        invalid: many({ object: target, problems: [text] }),
      }),
      pacing: many({ controller: text, paced: 0, immediate: 2 }),
    },
  );
}

interface Node {
  readonly type: string;
  readonly value?: string;
  readonly children?: readonly Node[];
}

const nodesOf = (node: Node): Node[] => [node, ...(node.children ?? []).flatMap(nodesOf)];
const isWords = ({ type }: Node) => type === "text" || type === "inlineCode";

test("no text from a cluster becomes markup, a link or a mention", () => {
  const pieces = [
    ..."` ``` ~~~ * ** _ | \\ <b> <!-- &amp; [a](b) ![ # - --- > 1. 2) = $ @team #12 GH-12 :tada: a 3f786850e3".split(
      " ",
    ),
    ...[
      "https://example.com",
      "www.example.com",
      " ",
      "    ",
      "\t",
      "\n",
      "\r",
      "\u2028",
      "\u001b",
      ".",
      ":",
      "(",
      '"',
    ],
  ];
  const hostile = fc
    .string({ unit: fc.constantFrom(...pieces), minLength: 1 })
    .filter((text) => text.trim() !== "");
  const shapeOf = (nodes: Node[]) => nodes.filter((node) => !isWords(node)).map(({ type }) => type);
  const parse = (text: string) => nodesOf(fromMarkdown(planMarkdown(planWith(text))));
  const plain = shapeOf(parse("plain"));
  fc.assert(
    fc.property(hostile, (text) => {
      const nodes = parse(text);
      expect(shapeOf(nodes)).toEqual(plain);
      // GitHub looks for these in the text that is left after parsing.
      const prose = nodes.flatMap(({ type, value }) => (type === "text" ? value : [])).join("\n");
      expect(prose).not.toMatch(/[@#|~$*<]|:\/\/|www\.|GH-\d|:tada:|\b3f786850e3\b/);
    }),
    { seed: 18, numRuns: 60, examples: [["1. a"], ["---"], ["```\n@team"]] },
  );
});

test.each(["word ", "@ ", "\u001b", "`"])("a plan full of %j fits in a comment", (unit) => {
  const text = planMarkdown(planWith(unit.repeat(400), 11));
  expect(text.length).toBeLessThanOrEqual(65_536);
  expect(text).toContain("22 of 164 objects would have Pods restarted");
  expect(text).toContain("Some of the plan is left out");
});
