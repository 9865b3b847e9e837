// The hunks at the cursor, and the way from there to the others.
import { type TextEditor, type Uri, window } from "vscode";

import type { ReviewHunk } from "../protocol";
import { goTo, rangeOf } from "../views/hunkMarks";
import { placeOf } from "./hunks";
import { compare, type Pending, type PendingFile } from "./pending";
import { fileBehind, KEPT, presentSide, STAND_IN } from "./sides";
import { activeLayout, showDiff, showInFile } from "./tabs";

export type Direction = 1 | -1;

/** The pending file that a document shows, as either side of a diff or by itself. */
export async function shownFile(pending: Pending, side: Uri): Promise<PendingFile | undefined> {
  const listed = pending.listed(fileBehind(side));
  return listed && presentSide(listed) !== listed.uri ? listed : pending.now(fileBehind(side));
}

/** Those that the selection touches. A new name or mode is meant only where no lines are. */
export function selectedHunks(editor: TextEditor, { hunks }: PendingFile): ReviewHunk[] {
  if (editor.document.uri.scheme === STAND_IN) return hunks;
  const { start, end } = editor.selection;
  const last = end.line > start.line && !end.character ? end.line - 1 : end.line;
  const touched = hunks.filter((hunk) => {
    const range = rangeOf(placeIn(editor, hunk), editor.document);
    return range.start.line <= last && start.line <= range.end.line;
  });
  const withLines = touched.filter(({ kind }) => kind === "lines");
  return withLines.length ? withLines : touched;
}

/** To the neighbouring hunk: in this file, else in the next that has one, and round again. */
export async function step(pending: Pending, direction: Direction): Promise<boolean> {
  const editor = window.activeTextEditor;
  const file = editor && (await shownFile(pending, editor.document.uri));
  const hunk = file && inOrder(file.hunks, direction).find((each) => distance(editor, each) * direction > 0);
  if (hunk) goTo(editor, placeIn(editor, hunk));
  return hunk !== undefined || leave(pending, editor && fileBehind(editor.document.uri), direction);
}

/** To the nearest hunk of the file after `from`, which itself need not be pending. */
export async function leave(
  pending: Pending,
  from: Uri | undefined,
  direction: Direction,
  layout = activeLayout(),
): Promise<boolean> {
  const [file] = filesAfter(pending.files, from, direction);
  if (!file) return false;
  await (layout === "file" ? showInFile : showDiff)(file, inOrder(file.hunks, direction)[0]);
  return true;
}

/** All of the files, starting with the one that follows `from`. */
export function filesAfter(files: PendingFile[], from: Uri | undefined, direction: Direction): PendingFile[] {
  const ordered = inOrder(files, direction);
  const follows = ({ uri }: PendingFile) => from !== undefined && compare(uri, from) * direction > 0;
  return [...ordered.filter(follows), ...ordered.filter((file) => !follows(file))];
}

/** In lines, from the cursor down to the hunk's start. */
function distance(editor: TextEditor, hunk: ReviewHunk): number {
  return rangeOf(placeIn(editor, hunk), editor.document).start.line - editor.selection.active.line;
}

function placeIn({ document }: TextEditor, hunk: ReviewHunk): { line: number; lines: number } {
  return document.uri.scheme === KEPT ? { line: hunk.oldLine, lines: hunk.oldLines.length } : placeOf(hunk);
}

function inOrder<Item>(items: Item[], direction: Direction): Item[] {
  return direction > 0 ? items : items.toReversed();
}
