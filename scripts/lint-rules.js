// The recommended rules of ESLint and of typescript-eslint, by name, since oxlint's categories are other sets.

/** @param {string} text */
const words = (text) => text.trim().split(/\s+/);

/** For all code. In a module, octal literals and repeated parameters are syntax errors, and need no rule. */
export const GENERAL = words(`
  for-direction no-array-constructor no-async-promise-executor no-case-declarations no-compare-neg-zero
  no-cond-assign no-constant-binary-expression no-constant-condition no-control-regex no-debugger
  no-delete-var no-dupe-else-if no-duplicate-case no-empty no-empty-character-class no-empty-pattern
  no-empty-static-block no-ex-assign no-extra-boolean-cast no-fallthrough no-global-assign
  no-invalid-regexp no-loss-of-precision no-misleading-character-class
  no-nonoctal-decimal-escape no-prototype-builtins no-regex-spaces no-self-assign
  no-shadow-restricted-names no-sparse-arrays no-unassigned-vars no-unexpected-multiline no-unsafe-finally
  no-unsafe-optional-chaining no-unused-expressions no-unused-labels no-unused-private-class-members
  no-useless-assignment no-useless-backreference no-useless-catch no-useless-escape no-var prefer-const
  prefer-rest-params prefer-spread preserve-caught-error require-yield use-isnan valid-typeof
`);

/** For JavaScript. In TypeScript these are the compiler's to find. */
export const JAVASCRIPT = words(`
  constructor-super getter-return no-class-assign no-const-assign no-dupe-class-members no-dupe-keys
  no-func-assign no-import-assign no-new-native-nonconstructor no-obj-calls no-redeclare no-setter-return
  no-this-before-super no-unreachable no-unsafe-negation no-with
`);

/** TypeScript's rules that go by syntax alone. */
export const SYNTACTIC = words(`
  ban-ts-comment no-duplicate-enum-values no-empty-object-type no-explicit-any no-extra-non-null-assertion
  no-misused-new no-namespace no-non-null-asserted-optional-chain no-require-imports no-this-alias
  no-unnecessary-type-constraint no-unsafe-declaration-merging no-unsafe-function-type
  no-wrapper-object-types prefer-as-const prefer-namespace-keyword triple-slash-reference
`).map((name) => `typescript/${name}`);

/** Those that need types, and so apply only to what the type checker sees. */
export const TYPED = words(`
  await-thenable no-array-delete no-base-to-string no-duplicate-type-constituents no-floating-promises
  no-for-in-array no-implied-eval no-misused-promises no-redundant-type-constituents
  no-unnecessary-type-assertion no-unsafe-argument no-unsafe-assignment no-unsafe-call
  no-unsafe-enum-comparison no-unsafe-member-access no-unsafe-return no-unsafe-unary-minus
  only-throw-error prefer-promise-reject-errors require-await restrict-plus-operands
  restrict-template-expressions unbound-method
`).map((name) => `typescript/${name}`);
