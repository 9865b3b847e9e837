import { type ExtensionContext, window, workspace } from "vscode";

import { latestOnly } from "../latestOnly";
import type { Roots } from "../roots";

const TYPING_PAUSE_MS = 100;

/** Runs `draw` whenever history, the visible editors or their text change. Returns a way to ask for it. */
export function keepDrawn(context: ExtensionContext, roots: Roots, draw: () => Promise<void>): () => void {
  const redraw = latestOnly(draw, TYPING_PAUSE_MS);
  context.subscriptions.push(
    roots.onDidChange(redraw),
    window.onDidChangeVisibleTextEditors(redraw),
    workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === "file" && redraw()),
  );
  return redraw;
}
