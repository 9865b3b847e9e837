import { commands, type Tab, TabInputText, type TextDocument, window, workspace } from "vscode";

import { holds, setText } from "./edit";

const WATCHER_LIMIT_MS = 900;
const GROUPS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

/** Waits for VS Code's watcher to bring `text` into a clean buffer. It skips `files.watcherExclude`. */
export async function reloadsByItself(document: TextDocument, text: string): Promise<boolean> {
  if (holds(document, text)) return true;
  await new Promise<void>((resolve) => {
    const finish = () => {
      clearTimeout(limit);
      listener.dispose();
      resolve();
    };
    const limit = setTimeout(finish, WATCHER_LIMIT_MS);
    const listener = workspace.onDidChangeTextDocument((event) => {
      if (event.document === document && (document.isDirty || holds(document, text))) finish();
    });
  });
  return holds(document, text);
}

/**
 * Loads the disk into a buffer and clears its dirty flag. False if the person typed meanwhile.
 *
 * VS Code can revert only the active editor, and that may change under us. So whatever unsaved text
 * the command turns out to have wiped, here or in another tab, is put back.
 */
export async function reload(document: TextDocument): Promise<boolean> {
  const version = document.version;
  const putTabsBack = await bringForward(document);
  const unsaved = new Map(
    workspace.textDocuments.filter((other) => other.isDirty).map((other) => [other, other.getText()]),
  );
  const before = unsaved.get(document);
  const listener = workspace.onDidChangeTextDocument((event) => {
    if (event.document.isDirty) unsaved.set(event.document, event.document.getText());
  });
  try {
    if (document.version !== version && document.isDirty) return false;
    if (window.activeTextEditor?.document !== document) throw new Error("its tab lost the focus");
    await commands.executeCommand("workbench.action.files.revert");
    listener.dispose();
    if (unsaved.get(document) === before) unsaved.delete(document);
    for (const [wiped, text] of unsaved) if (!wiped.isDirty && !wiped.isClosed) await setText(wiped, text);
    return !document.isDirty;
  } finally {
    listener.dispose();
    await putTabsBack();
  }
}

export function tabOf(document: TextDocument): Tab | undefined {
  const groups = [window.tabGroups.activeTabGroup, ...window.tabGroups.all];
  return groups
    .flatMap((group) => group.tabs)
    .find(({ input }) => input instanceof TabInputText && input.uri.toString() === document.uri.toString());
}

/** Returns how to undo it. */
async function bringForward(document: TextDocument): Promise<() => Promise<void>> {
  const tab = tabOf(document);
  const home = window.tabGroups.activeTabGroup;
  if (tab?.isActive && tab.group === home) return () => Promise.resolve();

  const group = tab?.group ?? home;
  const front = group.tabs.findIndex((other) => other.isActive);
  await window.showTextDocument(document, { viewColumn: group.viewColumn, preview: tab?.isPreview ?? false });
  return async () => {
    if (front >= 0) await commands.executeCommand("workbench.action.openEditorAtIndex", front);
    const name = GROUPS[home.viewColumn - 1];
    if (group !== home && name) await commands.executeCommand(`workbench.action.focus${name}EditorGroup`);
  };
}
