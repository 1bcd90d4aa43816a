import { Search } from "lucide-react";
import { useEffect, useId, useRef, type ReactNode } from "react";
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
const MOST_NAMES = 30;
const STATE_FILTERS = ["state", "outcome", "verdict"];

/** The search box and the filters of a list. */
export function Toolbar({ what, query, choices, onChange, children }: ToolbarProps) {
  return (
    <div className="toolbar" role="search">
      <SearchBox label={`Search ${what}`} value={query.q} onChange={onChange} />
      {Object.entries(choices).map(([name, options]) =>
        name === "name" ? (
          <NameBox key={name} value={query.name} options={options} onChange={onChange} />
        ) : (
          <Choice key={name} name={name} value={query[name]} options={options} onChange={onChange} />
        ),
      )}
      {children}
    </div>
  );
}

/** The filters by controller, namespace and name. The names are those that begin as the one in the query does. */
export function usePlaces(query: Query): Record<"controller" | "namespace" | "name", readonly string[]> {
  const { mirror } = useSession();
  const [namespaces, names] = [new Set<string>(), new Set<string>()];
  for (const { object } of mirror.objects.values()) {
    const { namespace, name } = object;
    if (namespace && namespaces.size < MOST_NAMESPACES) namespaces.add(namespace);
    const isOffered = names.size < MOST_NAMES && (query.namespace ?? namespace) === namespace;
    if (isOffered && name.startsWith(query.name ?? "")) names.add(name);
  }
  const controllers = mirror.operator?.controllers.map(({ name }) => name) ?? [];
  return { controller: controllers, namespace: [...namespaces].sort(), name: [...names].sort() };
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

/** The filter by an exact name. There may be too many for a menu, so it is typed, and some are suggested. */
function NameBox({ value = "", options, onChange }: FilterProps & { options: Choices[string] }) {
  const suggestions = useId();
  return (
    <>
      <input
        className={value ? "name chosen" : "name"}
        aria-label="Exact name"
        placeholder="Exact name"
        list={suggestions}
        maxLength={253}
        spellCheck={false}
        autoComplete="off"
        value={value}
        onChange={(event) => onChange({ name: event.target.value.trim() })}
      />
      <datalist id={suggestions}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </>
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
