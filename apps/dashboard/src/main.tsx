import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.tsx";
import { startSession } from "./live/session.ts";
import { trackVisits } from "./live/visit.ts";
import "./styles/index.css";

restoreTheme();
startSession();
trackVisits();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
