// What an editor offers at a place in a manifest. None of it needs the text to be valid YAML.
export { type Completion, completionsAt } from "./completion.ts";
export { type Cursor, cursorAt } from "./cursor.ts";
export { definitionPathOf, describeField, type Description, type Field, fieldAt } from "./field.ts";
