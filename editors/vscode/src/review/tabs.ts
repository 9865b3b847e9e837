// Opening pending files: in place, side by side, or all in one tab.
import { posix } from "node:path";

import { commands, Range, type Tab, TabInputTextDiff, type Uri, window } from "vscode";

import type { ReviewHunk } from "../protocol";
import { plain } from "../text";
import { goTo } from "../views/hunkMarks";
import { placeOf } from "./hunks";
import type { PendingFile } from "./pending";
import { fileBehind, KEPT, keptSide, presentSide } from "./sides";

const ALL_TITLE = "Hutch Review";

/** How the active tab shows review. */
export function activeLayout(): "all" | "diff" | "file" {
  const tab = window.tabGroups.activeTabGroup.activeTab;
  if (tab && showsAll(tab)) return "all";
  return tab && diffedIn(tab) ? "diff" : "file";
}

export async function showInFile(file: PendingFile, hunk?: ReviewHunk): Promise<void> {
  if (presentSide(file) !== file.uri) return showDiff(file);
  const editor = await window.showTextDocument(file.uri);
  if (hunk) goTo(editor, placeOf(hunk));
}

export async function showDiff(file: PendingFile, hunk?: ReviewHunk): Promise<void> {
  const title = `${plain(posix.basename(file.path))} (review)`;
  const selection = hunk && new Range(hunk.line - 1, 0, hunk.line - 1, 0);
  await commands.executeCommand("vscode.diff", keptSide(file), presentSide(file), title, { selection });
}

/** VS Code fixes the files of such a tab when it opens, so a new one takes the place of the last. */
export async function showAll(files: PendingFile[]): Promise<void> {
  const rows = files.map((file) => [file.uri, keptSide(file), presentSide(file)]);
  if (rows.length) await commands.executeCommand("vscode.changes", ALL_TITLE, rows);
  // Only now, so that the documents need not be loaded again.
  const opened = rows.length ? window.tabGroups.activeTabGroup.activeTab : undefined;
  const earlier = allTabs().filter((tab) => showsAll(tab) && tab !== opened);
  if (earlier.length) await window.tabGroups.close(earlier);
}

/** One with unsaved text stays, as closing it would ask about saving. */
export async function closeFinishedDiffs(files: Uri[]): Promise<void> {
  const finished = new Set(files.map(String));
  const tabs = allTabs().filter((tab) => !tab.isDirty && finished.has(String(diffedIn(tab))));
  if (tabs.length) await window.tabGroups.close(tabs);
}

function allTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs);
}

function diffedIn({ input }: Tab): Uri | undefined {
  return input instanceof TabInputTextDiff && input.original.scheme === KEPT
    ? fileBehind(input.original)
    : undefined;
}

/** The stable API has no type for this kind of tab. */
function showsAll({ label }: Tab): boolean {
  return label === ALL_TITLE || label.startsWith(`${ALL_TITLE} (`);
}
