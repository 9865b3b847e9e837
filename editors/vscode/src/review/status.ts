import { commands, type ExtensionContext, StatusBarAlignment, window, workspace } from "vscode";

import { inBackground } from "../errors";
import { summaryOf } from "./hunks";
import type { Pending } from "./pending";
import { activeLayout } from "./tabs";

/** The count in the status bar, and the context keys by which package.json shows the view and the buttons. */
export function showStatus(context: ExtensionContext, pending: Pending): void {
  const item = window.createStatusBarItem("review", StatusBarAlignment.Left, -10.5);
  item.name = "Hutch Review";
  item.command = "hutch.ui.reviewAll";

  const draw = () => {
    const { files, comments, hidden, hunkCount } = pending;
    item.text = `$(checklist) ${hunkCount} to review`;
    item.tooltip = `Hutch: ${summaryOf(files)}. Click to see them all`;
    item[hunkCount && workspace.getConfiguration("hutch").get("statusBar") ? "show" : "hide"]();
    const keys = {
      reviewHidden: hidden,
      hasPending: files.length > 0,
      hasComments: comments.length > 0,
      // VS Code spells `resourcePath` in one way for local files and in another for remote ones.
      pendingPaths: [...new Set(files.flatMap(({ uri }) => [uri.fsPath, uri.path]))],
    };
    for (const [key, value] of Object.entries(keys)) setKey(key, value);
  };
  const followTabs = () => setKey("reviewingAll", activeLayout() === "all");
  context.subscriptions.push(
    item,
    pending.onDidChange(draw),
    window.tabGroups.onDidChangeTabs(followTabs),
    window.tabGroups.onDidChangeTabGroups(followTabs),
  );
}

function setKey(key: string, value: unknown): void {
  inBackground(commands.executeCommand("setContext", `hutch.${key}`, value));
}
