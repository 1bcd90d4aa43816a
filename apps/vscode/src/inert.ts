/** Text in which VS Code finds no link and no icon, for notifications and labels. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(").replace(/[^\P{Cc}\n]/gu, " ");
}
