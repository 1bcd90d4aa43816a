// CEL as Kubernetes 1.34 runs it in a CRD's validation rules.
export { RuleRunner, type Outcome } from "./runner.ts";
export { syntaxErrorOf } from "./syntax.ts";
