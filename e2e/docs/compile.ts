import { join } from "node:path";
import ts from "typescript";
import { type Page, root } from "./pages.ts";

// From here "trimtab" is the built package, as it is for a user, and "../src/operator.ts" is an operator.
const HOME = join(root, "examples/website/test");

/** Checks each block as a module of its own, all in one program. Gives each error as `PAGE:LINE: MESSAGE`. */
export function compileBlocks(pages: readonly Page[]): string[] {
  const blocks = new Map(
    pages
      .flatMap(({ path, blocks }) => blocks.map((block) => ({ path, ...block })))
      .map((block, index) => [join(HOME, `block-${index}.ts`), block]),
  );
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const options = {
    ...ts.parseJsonConfigFileContent(config, ts.sys, root).options,
    moduleDetection: ts.ModuleDetectionKind.Force,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => blocks.get(name)?.code ?? ts.sys.readFile(name);
  const program = ts.createProgram([...blocks.keys()], options, host);

  return [...blocks].flatMap(([name, { path, line }]) => {
    const file = program.getSourceFile(name)!;
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start = 0, messageText }) =>
        `${path}:${line + file.getLineAndCharacterOfPosition(start).line}: ` +
        ts.flattenDiagnosticMessageText(messageText, "\n"),
    );
  });
}
