// Parsers of option values, for commander.
import { InvalidArgumentError } from "commander";

/** Takes a whole number within bounds. */
export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** Takes some of the choices, with commas between them or by repeating the option. */
export function someOf<Choice extends string>(choices: readonly Choice[]) {
  return (text: string, earlier: readonly Choice[] = []): Choice[] => [
    ...earlier,
    ...text.split(",").map((word) => {
      const choice = choices.find((it) => it === word.trim());
      if (choice === undefined) throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
      return choice;
    }),
  ];
}
