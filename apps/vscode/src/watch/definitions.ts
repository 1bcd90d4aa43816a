// Finds where running controllers are defined, from the text alone, so that no code of the user's is run.
import type { ControllerInfo } from "@trimtab/protocol/record";

const CALL = /^(?![ \t]*(?:\/\/|\/?\*)).{0,200}?\bdefineController\(\s*(?:[\w$]+\.)*([\w$]+)/gm;
const HANDLER = /\b(?:reconcile|finalize)\s*[(:]/;
const NAME = /\bname:\s*["'`]([^"'`]+)/;

/** Each `defineController` call that is one of these controllers: by the `name` that it gives, or else by its kind. */
export function findDefinitions(
  text: string,
  controllers: readonly ControllerInfo[],
): { offset: number; controller: ControllerInfo }[] {
  const calls = [...text.matchAll(CALL)];
  return calls.flatMap(({ index, 1: kind }, position) => {
    const [options = ""] = text.slice(index, calls[position + 1]?.index).split(HANDLER, 1);
    const name = NAME.exec(options)?.[1];
    const ofKind = controllers.filter((controller) => controller.kind.kind === kind);
    const controller =
      name === undefined && ofKind.length === 1
        ? ofKind[0]
        : controllers.find((each) => each.name === (name ?? kind?.toLowerCase()));
    return controller ? [{ offset: index, controller }] : [];
  });
}
