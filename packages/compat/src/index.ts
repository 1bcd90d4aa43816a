import { ResourceEventType } from "./event.ts";
import { ResourceMetaImpl } from "./meta.ts";
import { Operator } from "./operator.ts";

export type { ResourceEvent, ResourceObject } from "./event.ts";
export type { ResourceMeta } from "./meta.ts";
export type { OperatorLogger } from "./options.ts";
export { ResourceEventType, ResourceMetaImpl };
export default Operator;

// CommonJS gets the class itself. It also carries the exports, so that `require(…).default`, destructuring and
// the code that TypeScript emits all find what they look for.
const forCommonJs = Object.defineProperty(
  Object.assign(Operator, { default: Operator, ResourceEventType, ResourceMetaImpl }),
  "__esModule",
  { value: true },
);
/** What `require` gives: the class, with the other exports on it. */
export { forCommonJs as "module.exports" };
