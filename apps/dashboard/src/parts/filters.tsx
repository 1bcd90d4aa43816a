import { Search } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { useSession } from "../live/hooks.ts";
import type { Query } from "../route.ts";
import { lookOf, type State } from "./state.tsx";

/** The options of each filter, by its name in the address. */
export type Choices = Readonly<Record<string, readonly string[]>>;

interface ToolbarProps {
  /** What is listed, in the plural. */
  readonly what: string;
  readonly query: Query;
  readonly choices: Choices;
  readonly onChange: (changed: Query) => void;
  readonly children?: ReactNode;
}

const MOST_NAMESPACES = 300;
const STATE_FILTERS = ["state", "outcome", "verdict"];

/** The search box and the filters of a list. */
export function Toolbar({ what, query, choices, onChange, children }: ToolbarProps) {
  return (
    <div className="toolbar" role="search">
      <SearchBox label={`Search ${what}`} value={query.q} onChange={onChange} />
      {Object.entries(choices).map(([name, options]) => (
        <Choice key={name} name={name} value={query[name]} options={options} onChange={onChange} />
      ))}
      {children}
    </div>
  );
}

/** The filters by controller and namespace. */
export function usePlaces(): Choices {
  const { mirror } = useSession();
  const namespaces = new Set<string>();
  for (const { object } of mirror.objects.values()) {
    if (object.namespace && namespaces.size < MOST_NAMESPACES) namespaces.add(object.namespace);
  }
  const controllers = mirror.operator?.controllers.map(({ name }) => name) ?? [];
  return { controller: controllers, namespace: [...namespaces].sort() };
}

interface FilterProps {
  readonly value: string | undefined;
  readonly onChange: (changed: Query) => void;
}

/** A search box, which `/` reaches from anywhere. */
function SearchBox({ label, value = "", onChange }: FilterProps & { label: string }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <div className="search">
      <Search aria-hidden />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange({ q: event.target.value })}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}

/** A filter. It is hidden while there is nothing to choose between, unless the address has set it. */
function Choice({
  name,
  value = "",
  options,
  onChange,
}: FilterProps & { name: string; options: Choices[string] }) {
  if (options.length < 2 && !value) return null;
  return (
    <select
      aria-label={name.charAt(0).toUpperCase() + name.slice(1)}
      className={value ? "chosen" : undefined}
      value={value}
      onChange={(event) => onChange({ [name]: event.target.value })}
    >
      <option value="">Any {name}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {STATE_FILTERS.includes(name) ? lookOf(option as State).word : option}
        </option>
      ))}
    </select>
  );
}
