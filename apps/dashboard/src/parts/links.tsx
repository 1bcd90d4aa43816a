import type { ObjectRef, SourceLine } from "@trimtab/protocol/record";
import { objectHref } from "../route.ts";
import { editorHref } from "./format.ts";

/** A line of the operator's code, which opens in VS Code. */
export function SourceLink({ source }: { source: SourceLine | undefined }) {
  if (!source) return null;
  return (
    <a className="source" href={editorHref(source)} title={`Open ${source.file} in VS Code`}>
      {source.file.split(/[\\/]/).at(-1)}:{source.line}
    </a>
  );
}

/** An object's name, with its kind and namespace in the background. */
export function ObjectName({ object }: { object: ObjectRef }) {
  return (
    <span className="object-name">
      <span className="muted">
        {`${object.kind} `}
        {object.namespace && `${object.namespace}/`}
      </span>
      {object.name}
    </span>
  );
}

/** The link to an object's page. */
export function ObjectLink({ subject }: { subject: { controller: string; object: ObjectRef } }) {
  return (
    <a className="quiet" href={objectHref(subject)}>
      <ObjectName object={subject.object} />
    </a>
  );
}
