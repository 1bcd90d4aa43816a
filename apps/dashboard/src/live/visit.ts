// Whether the view was reached by Back or Forward. The browser keeps a mark with each step of its history.
let isReturn = false;

/** Marks each step of the history as it is first shown. */
export function trackVisits(): void {
  const note = (): void => {
    isReturn = history.state === "seen";
    history.replaceState("seen", "");
  };
  note();
  addEventListener("hashchange", note);
}

/** Whether this step of the history has been shown before. */
export function hasReturned(): boolean {
  return isReturn;
}
