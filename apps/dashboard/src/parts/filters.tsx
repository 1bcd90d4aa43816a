import { Search } from "lucide-react";
import { useEffect, useRef } from "react";

/** A search box, which `/` reaches from anywhere. */
export function SearchBox({
  label,
  value = "",
  onChange,
}: {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}) {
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
        onChange={(event) => onChange(event.target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}

interface ChoiceProps {
  readonly label: string;
  readonly value: string | undefined;
  readonly options: readonly string[];
  readonly word?: (option: string) => string;
  readonly onChange: (value: string) => void;
}

/** A filter. It is hidden while there is nothing to choose between, unless the address has set it. */
export function Choice({ label, value = "", options, word = (option) => option, onChange }: ChoiceProps) {
  if (options.length < 2 && !value) return null;
  return (
    <select
      aria-label={label}
      className={value ? "chosen" : undefined}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {word(option)}
        </option>
      ))}
    </select>
  );
}
