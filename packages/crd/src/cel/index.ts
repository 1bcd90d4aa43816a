export { syntaxErrorOf } from "./syntax.ts";
