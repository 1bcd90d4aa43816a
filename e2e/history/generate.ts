// The history that a seed stands for.
import fc from "fast-check";
import { CHILDREN, TENANTS, text, type Values } from "./children.ts";
import { after, START } from "./model.ts";
import type { Step } from "./step.ts";

const LENGTH = 20;
// Most are steps that cannot be taken at their turn.
const CANDIDATES = 1000;
const MAIN_CHILDREN = Object.keys(CHILDREN).filter((name) => !CHILDREN[name]!.isGenerated);

type Choice = fc.WeightedArbitrary<Step>;

const site = fc.constantFrom(0, 1);
const is = fc.constant;

/** A history that ends with the operator started anew. */
export function historyOf(seed: number): Step[] {
  const history: Step[] = [];
  let model = START;
  // fast-check leaves some objects without a prototype, and those equal no plain one.
  const candidates = structuredClone(
    fc.sample(stepsFor(seed), { seed, numRuns: CANDIDATES, unbiased: true }),
  );
  for (const step of candidates) {
    const next = history.length < LENGTH && after(model, step);
    if (!next) continue;
    model = next;
    history.push(step);
  }
  return [...history, { type: model.isRunning ? "restart" : "start" }];
}

// Faults show where several steps meet in one field, so each history keeps to one main child.
function stepsFor(seed: number): fc.Arbitrary<Step> {
  const child = MAIN_CHILDREN[seed % MAIN_CHILDREN.length]!;
  const tenant = fc.constantFrom(...TENANTS);
  const generated = fc.constantFrom("password", ...TENANTS);
  return fc.oneof(
    ...lifeOf(child, 30, 2),
    ...lifeOf("password", 2, 1),
    ...fieldStepsOf(child),
    choice(4, { type: is("strip"), site, child: is(child) }),
    choice(4, { type: is("strip"), site, child: generated }),
    choice(2, { type: is("foreign"), site, child: generated, field: is("label tier"), value: is("one") }),
    choice(6, { type: fc.constantFrom("say", "fail", "remark"), site, message: text }),
    choice(4, { type: is("orphan"), site }),
    choice(8, { type: is("restore"), site, to: site, managedFields: fc.constantFrom(true, true, false) }),
    choice(7, { type: is("add-tenant"), tenant }),
    choice(5, { type: is("remove-tenant"), tenant }),
    choice(3, { type: is("404"), times: fc.constantFrom(1, 2) }),
    choice(6, { type: is("stop") }),
    choice(20, { type: is("start") }),
    choice(1, { type: is("restart") }),
  );
}

function lifeOf(child: string, arrival: number, removal: number): Choice[] {
  const target = { site, child: is(child) };
  const declared = CHILDREN[child]!.isGenerated ? is({}) : valuesOf(child);
  const by = fc.constantFrom("create", "apply");
  const adoption = fc.record({ type: is("adopt"), ...target, by, existing: valuesOf(child), declared });
  // Equal values leave the earlier manager a share in the field, and are rare by chance.
  const overlapping = fc.tuple(adoption, fc.boolean()).map(([step, agrees]): Step => {
    const shared = Object.entries(step.declared).filter(([field]) => agrees && field in step.existing);
    return { ...step, existing: { ...step.existing, ...Object.fromEntries(shared) } };
  });
  return [
    choice(arrival, { type: is("add"), ...target, declared }),
    { weight: arrival, arbitrary: overlapping },
    choice(removal, { type: is("remove"), ...target }),
  ];
}

function fieldStepsOf(child: string): Choice[] {
  const anyField = (weight: number, type: Step["type"], hasValue: boolean): Choice => {
    const steps = Object.entries(CHILDREN[child]!.fields).map(([field, { values }]) => {
      const shape = { type: is(type), site, child: is(child), field: is(field) };
      return choice(1, hasValue ? { ...shape, value: values } : shape);
    });
    return { weight, arbitrary: fc.oneof(...steps) };
  };
  return [
    anyField(12, "declare", true),
    anyField(20, "claim", false),
    anyField(24, "drop", false),
    anyField(12, "empty", false),
    anyField(36, "edit", true),
    anyField(6, "edit", false),
    anyField(16, "foreign", true),
  ];
}

function valuesOf(child: string): fc.Arbitrary<Values> {
  const fields = Object.entries(CHILDREN[child]!.fields).map(([field, { values, isRequired }]) => {
    const entry = values.map((value): [string, unknown][] => [[field, value]]);
    return isRequired ? entry : fc.oneof(entry, entry, is([]));
  });
  return fc.tuple(...fields).map((entries) => Object.fromEntries(entries.flat()));
}

function choice(weight: number, shape: Record<string, fc.Arbitrary<unknown>>): Choice {
  return { weight, arbitrary: fc.record(shape) as fc.Arbitrary<Step> };
}
