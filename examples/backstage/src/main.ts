import operator from "./operator.ts";

await operator.run({ installCrds: true });
