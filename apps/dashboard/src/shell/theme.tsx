import { Contrast } from "lucide-react";
import { storage } from "../live/session.ts";

const KEY = "trimtab-theme";

/** Applies the theme that was chosen, if any. Otherwise the system's holds. */
export function restoreTheme(): void {
  document.documentElement.dataset.theme = storage("localStorage")?.getItem(KEY) ?? "";
}

/** Switches between light and dark. Coming back to the system's theme follows the system again. */
export function ThemeButton() {
  function toggle(): void {
    const { dataset } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (dataset.theme || system) === "dark" ? "light" : "dark";
    dataset.theme = next === system ? "" : next;
    storage("localStorage")?.setItem(KEY, dataset.theme);
  }
  return (
    <button
      className="icon"
      aria-label="Switch between light and dark"
      title="Switch between light and dark"
      onClick={toggle}
    >
      <Contrast aria-hidden />
    </button>
  );
}
