// Loaded on demand, with the libraries that it needs.
import { diffOfWrite, yamlLines, type DiffLine, type ShownWrite } from "@trimtab/protocol/yaml-diff";
import { useMemo, useState } from "react";

/** What to show as YAML: a value, or what a write changed. */
export type YamlProps = { readonly value: unknown } | { readonly write: ShownWrite };

const FIRST_LINES = 60;
const SIGNS = { same: " ", added: "+", removed: "−", collapsed: "" };

/** Coloured YAML. */
export default function YamlLines(props: YamlProps) {
  const [isWhole, setWhole] = useState(false);
  const write = "write" in props ? props.write : undefined;
  const value = "value" in props ? props.value : undefined;
  const lines = useMemo(
    (): DiffLine[] =>
      write
        ? diffOfWrite(write, { context: isWhole ? Infinity : 2 })
        : yamlLines(value).map((text) => ({ type: "same", text })),
    [write, value, isWhole],
  );
  const shown = isWhole || lines.length <= FIRST_LINES + 10 ? lines : lines.slice(0, FIRST_LINES);
  if (lines.length === 0) {
    return (
      <p className="aside">
        {write?.changes
          ? "Only bookkeeping changed."
          : "The earlier version was not at hand, so there is no diff."}
      </p>
    );
  }
  const unfold = (text: string, key?: number) => (
    <button key={key} className="line collapsed" disabled={isWhole} onClick={() => setWhole(true)}>
      {text}
    </button>
  );
  return (
    <div className={write ? "code diff" : "code"}>
      {shown.map(({ type, text }, index) => {
        if (type === "collapsed") return unfold(text, index);
        const Tag = type === "added" ? "ins" : type === "removed" ? "del" : "div";
        const [, lead = "", key = "", rest = text] =
          /^([ -]*)([^\s:][^:]{0,300}:(?= |$))(.*)$/s.exec(text) ?? [];
        return (
          <Tag key={index} className="line" data-sign={SIGNS[type]}>
            <span>
              {lead}
              <span className="key">{key}</span>
              {rest}
            </span>
          </Tag>
        );
      })}
      {shown.length < lines.length && unfold(`${lines.length - shown.length} more lines`)}
    </div>
  );
}
