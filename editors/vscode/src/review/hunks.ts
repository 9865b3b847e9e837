// Where pending hunks lie, and what they are called.
import type { ReviewHunk, Turn } from "../protocol";
import { count, dotted, plain } from "../text";
import type { PendingFile } from "./pending";

/** Hunks to keep or reject. A lens, a link and a row of the view each name the ones that they showed. */
export interface Chosen {
  workspace: string;
  ids: string[];
}

export function chosen({ workspace }: PendingFile, hunks: ReviewHunk[]): Chosen {
  return { workspace, ids: hunks.map(({ id }) => id) };
}

export function placeOf(hunk: ReviewHunk): { line: number; lines: number } {
  return { line: hunk.line, lines: hunk.newLines.length };
}

export function turnsOf(file: PendingFile, hunks: ReviewHunk[]): Turn[] {
  const numbers = new Set(hunks.flatMap((hunk) => hunk.turns));
  return file.turns.filter(({ turn }) => numbers.has(turn));
}

/** The first line that says anything; for a hunk with no lines to show, its note. */
export function gistOf({ note, newLines, oldLines }: ReviewHunk): string {
  const line = [...newLines, ...oldLines].find((each) => each.trim());
  return plain(note || (line ?? count(newLines.length || oldLines.length, "blank line")), 80);
}

/** Such as `+10 −3`. */
export function sizeOf(hunks: ReviewHunk[]): string {
  const total = (side: "oldLines" | "newLines") => hunks.reduce((sum, hunk) => sum + hunk[side].length, 0);
  const [added, removed] = [total("newLines"), total("oldLines")];
  return [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(" ");
}

/** Such as `5 hunks in 2 files · +10 −3`. */
export function summaryOf(files: PendingFile[]): string {
  const hunks = files.flatMap((file) => file.hunks);
  return dotted(`${count(hunks.length, "hunk")} in ${count(files.length, "file")}`, sizeOf(hunks));
}
